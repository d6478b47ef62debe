package dev.lockstep.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.cli.Ran;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.load.TableLoader;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.CommandBillingBudget;
import dev.lockstep.watch.load.LoadContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A source, a dataset, and loads from the one into the other. */
public record Loading(Scratch source, Cloud cloud, Path folder) {
  /** A table of so many rows, with the keys 10, 20 and so on. */
  public void table(int rows) {
    source.fill(
        cloud.t,
        "id bigint PRIMARY KEY, note varchar(20)",
        IntStream.rangeClosed(1, rows).mapToObj(i -> 10 * i + ", 'row " + i + "'"));
  }

  /** Runs statements in which {@code {}} is the table. */
  public void write(String... statements) {
    source.execute(
        Stream.of(statements).map(sql -> sql.replace(" {}", " " + cloud.t)).toArray(String[]::new));
  }

  public Path config(String settings) {
    return config(cloud.t, settings);
  }

  public Path config(String tables, String settings) {
    try {
      return Files.writeString(
          folder.resolve("load.yaml"),
          "name: test\nsource: %s\ntables: [%s]\nbigquery: %s\n"
              .formatted(source.url(), tables, cloud.section(settings)));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Starts {@code lockstep load} as a process. */
  public Launch start(String command, String... options) {
    return Launch.start(
        folder,
        Map.of(),
        Stream.concat(
                Stream.of("load", command, "load.yaml", "--format", "jsonl"), Stream.of(options))
            .toArray());
  }

  @CanIgnoreReturnValue
  public Ran expect(int exit, String command, String... options) {
    return Ran.lockstep(
            Stream.concat(
                    Stream.of("load", command, folder.resolve("load.yaml"), "--format", "jsonl"),
                    Stream.of(options))
                .toArray())
        .exits(exit);
  }

  /** Does something with the first table's loader, in this process. */
  @CanIgnoreReturnValue
  public <T> T with(Function<TableLoader, T> work) {
    try (LoadContext loads =
        new LoadContext(
            ConfigFile.read(folder.resolve("load.yaml"), name -> null),
            new CommandBillingBudget(Long.MAX_VALUE))) {
      TablePair pair = loads.pairing().pairs().get(0);
      try (StateDirectory.Claim unused = loads.lock(pair)) {
        return work.apply(loads.loader(pair));
      }
    }
  }

  /**
   * What {@code load run} does, without Flink. Returns why it could not finish, if it could not.
   */
  public Optional<String> attempt() {
    return with(
        loader -> {
          loader.settle();
          loader.reviewSome();
          loader.orderNew();
          loader.finishHere();
          return loader.trouble();
        });
  }

  public void run() {
    assertThat(attempt()).isEmpty();
  }

  /** Every row of the source is in the copy once. */
  public void assertLoadedOnce() {
    assertThat(cloud.ids())
        .containsExactlyInAnyOrderElementsOf(source.query("SELECT id FROM " + cloud.t));
  }

  public DiffSummary diff() {
    return Diffs.whole(
        source.url(), cloud.t, cloud.url(), cloud.t, null, Scope.WHOLE, new ArrayList<>());
  }
}
