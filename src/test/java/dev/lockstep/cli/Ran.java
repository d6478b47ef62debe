package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.model.result.DiffReport;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.report.SavedReport;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A command that was run in this process, which spares the start of a JVM.
 *
 * @param saved what {@code summary} or {@code breakdown} saved, or null
 */
public record Ran(int exit, String out, String err, DiffReport saved) {
  public static synchronized Ran lockstep(Object... arguments) {
    List<String> words = new ArrayList<>(Stream.of(arguments).map(Object::toString).toList());
    Path file = null;
    if (words.get(0).matches("summary|breakdown") && !words.contains("--output-json")) {
      file = Servers.newFolder().resolve("summary.json");
      words.addAll(List.of("--output-json", file.toString()));
    }
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    System.setOut(new PrintStream(out, true, UTF_8));
    System.setErr(new PrintStream(err, true, UTF_8));
    try {
      int exit = Main.run(words.toArray(String[]::new));
      return new Ran(
          exit,
          out.toString(UTF_8),
          err.toString(UTF_8),
          file != null && Files.exists(file) ? SavedReport.read(file) : null);
    } finally {
      System.setOut(realOut);
      System.setErr(realErr);
    }
  }

  /** The command on the table {@code t} of two databases. */
  public static Ran between(String command, Scratch source, Scratch target, Object... options) {
    return lockstep(
        Stream.concat(Stream.of(command, source.url(), "t", target.url(), "t"), Stream.of(options))
            .toArray());
  }

  @CanIgnoreReturnValue
  public Ran exits(int expected) {
    assertThat(exit).as("%s%s", out, err).isEqualTo(expected);
    return this;
  }

  public void isRefused(String... cause) {
    assertThat(exits(2).err).contains(cause).doesNotContain("unexpected failure");
  }

  /** The lines that were printed under {@code --format jsonl}. */
  public List<JsonNode> records() {
    return out.lines().map(Launch::json).toList();
  }

  public TableReport table() {
    return saved.tables().get(0);
  }

  public ColumnFigures column(String name) {
    return table().columns().stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError(name + " is not in " + out + err));
  }

  /** The statements that were printed, without the comments. */
  public List<String> statements() {
    return Stream.of(out.replaceAll("(?m)^-- .*\n", "").split(";\n", -1))
        .filter(statement -> !statement.isEmpty())
        .toList();
  }
}
