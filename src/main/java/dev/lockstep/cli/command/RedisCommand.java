package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.Main;
import dev.lockstep.cli.compat.RedisFullCheckOutputs;
import dev.lockstep.cli.compat.RedisFullCheckSides;
import dev.lockstep.cli.option.FormatOption;
import dev.lockstep.cli.output.RecordOutput;
import dev.lockstep.cli.output.RedisTerminal;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.keyspace.KeyspaceDiff;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.spi.Stores;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "redis",
    description =
        "Compare two deployments of Redis once, in rounds. It takes redis-full-check's flags.",
    sortOptions = false,
    customSynopsis = "lockstep redis [OPTIONS] -s ADDRESS -t ADDRESS")
public final class RedisCommand implements Callable<Integer> {
  private static final int MAX_PARTS = 10_000;

  /** What all the threads together may hold of each side's values. */
  private static final int HELD_BYTES = 32 << 20;

  @Mixin RedisFullCheckSides sides = new RedisFullCheckSides();

  @Option(
      names = {"-m", "--comparemode"},
      paramLabel = "MODE",
      description =
          "1 whole values (the default), 2 lengths, 3 existence and type, 4 whole values but the"
              + " lengths of big keys.")
  int mode = 1;

  @Option(
      names = "--bigkeythreshold",
      paramLabel = "N",
      description = "The elements past which a key is big (default: 16384).")
  long large = 16_384;

  @Option(
      names = "--expiry-tolerance",
      paramLabel = "TIME",
      description = "The gap to allow between two expiries (default: 5s).")
  Duration tolerance = Keyspace.Options.TOLERANCE;

  @Option(names = "--ignore-expiry", description = "Do not compare expiries.")
  boolean ignoreExpiry;

  @Option(
      names = "--comparetimes",
      paramLabel = "N",
      description = "Rounds; the later ones read only what still differs (default: 3).")
  int rounds = 3;

  @Option(
      names = "--interval",
      paramLabel = "SECONDS",
      description = "The pause before each later round (default: 5).")
  double interval = 5;

  @Option(
      names = "--max-lag",
      paramLabel = "TIME",
      description = "The longest wait for a replica to catch up (default: 60s).")
  Duration maxLag = Duration.ofMinutes(1);

  @Option(
      names = "--allow-empty-tables",
      description = "Give a verdict even if the filter matches no key.")
  boolean allowEmptyTables;

  @Option(
      names = {"-q", "--qps"},
      paramLabel = "N",
      description = "Read at most so many keys a second.")
  long keysPerSecond = RowRateLimiter.UNLIMITED;

  @Option(
      names = "--batchcount",
      paramLabel = "N",
      description = "Keys to read at once, from 1 to 10000 (default: 1024).")
  int batch = Keyspace.Options.BATCH;

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description = "Batches to read at once, from 1 to 100 (default: 5).")
  int threads = 5;

  @Mixin RedisFullCheckOutputs outputs = new RedisFullCheckOutputs();
  @Mixin FormatOption format = new FormatOption();

  @Option(names = "-v", help = true, hidden = true)
  boolean version;

  @ParentCommand @Nullable Main main;

  @Override
  public Integer call() throws InterruptedException {
    if (version) {
      System.out.println(new Main.Version().getVersion()[0]);
      return ExitStatus.SAME;
    }
    KeyspaceDiff.Options options = options();
    Endpoint source = sides.endpoint(Side.SOURCE);
    Endpoint target = sides.endpoint(Side.TARGET);
    List<TableSpec> tables = sides.tables(source, target);
    DiffSummary summary;
    try (Stores stores = Stores.open(source, target, 1);
        RedisTerminal terminal =
            new RedisTerminal(
                outputs, format.chosen, requireNonNull(main).debug, source, target, rounds);
        KeyspaceDiff run = new KeyspaceDiff(stores, options, terminal)) {
      if (mode != 1) {
        terminal.note(
            "mode " + mode + " does not read every value, so equal says less than in mode 1");
      }
      summary = run.compare(tables);
    }
    new RecordOutput(format.chosen, null, true).summary(summary);
    return ExitStatus.of(summary.verdict());
  }

  private KeyspaceDiff.Options options() {
    require("--comparemode", mode, 1, 4);
    require("--comparetimes", rounds, 1, 1000);
    require("--interval", interval, 0, 86_400);
    require("--batchcount", batch, 1, 10_000);
    require("--parallel", threads, 1, 100);
    if (keysPerSecond < 1 || large < 0) {
      throw new LockstepException("--qps must be at least 1, and --bigkeythreshold at least 0");
    }
    Keyspace.Depth depth =
        List.of(
                Keyspace.Depth.VALUES,
                Keyspace.Depth.LENGTHS,
                Keyspace.Depth.TYPES,
                Keyspace.Depth.SMALL_VALUES)
            .get(mode - 1);
    return new KeyspaceDiff.Options(
        rounds,
        Duration.ofMillis((long) (interval * 1000)),
        maxLag,
        threads,
        keysPerSecond,
        new Keyspace.Options(
            depth,
            large == 0 ? 16_384 : large,
            !ignoreExpiry,
            tolerance,
            (int) Math.min(batch, Math.max(1, keysPerSecond / 10)),
            Math.min(Keyspace.Options.BATCH_BYTES, HELD_BYTES / threads),
            MAX_PARTS),
        allowEmptyTables);
  }

  private static void require(String flag, double value, int least, int most) {
    if (!(value >= least && value <= most)) {
      throw new LockstepException("%s must be from %s to %s".formatted(flag, least, most));
    }
  }
}
