package dev.lockstep.cli.option;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.config.Config;
import dev.lockstep.config.SweepLimits;
import dev.lockstep.diff.Algorithm;
import dev.lockstep.diff.DiffRun;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.spec.MaxLoad;
import java.time.Duration;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how {@code diff} goes about its work. */
public final class DiffMethodOptions {
  private static final int MAX_THREADS = 256;

  @Option(
      names = {"-a", "--algorithm"},
      paramLabel = "NAME",
      description = "auto, hashdiff or joindiff. auto joins two tables of one database.")
  Algorithm algorithm = Algorithm.AUTO;

  @Option(
      names = "--fingerprint",
      paramLabel = "WAY",
      description = "native, portable or streamed. The default is chosen for each table.")
  @Nullable Fingerprint fingerprint;

  @Option(
      names = "--bisection-factor",
      paramLabel = "N",
      description = "The pieces that a differing range is split into (default: 32).")
  int factor = BisectSizes.DEFAULT.factor();

  @Option(
      names = "--bisection-threshold",
      paramLabel = "N",
      description = "A differing range of at most so many rows is read (default: 256).")
  int threshold = BisectSizes.DEFAULT.readRows();

  @Option(
      names = {"-j", "--threads"},
      paramLabel = "N",
      description =
          "Ranges to compare at once (default: one for each core, from 2 to 4), or serial for one.")
  String threads =
      Integer.toString(Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors())));

  @Option(
      names = "--max-rows-per-second",
      paramLabel = "N",
      description = "Read at most so many rows a second from each side.")
  @Nullable Long rowsPerSecond;

  @Option(
      names = "--max-load",
      paramLabel = "LIMITS",
      description = "When to back off from a server, as in sessions=32,lag=30s,slowdown=5, or off.")
  @Nullable String maxLoad;

  @Option(
      names = {"-l", "--limit"},
      paramLabel = "N",
      description =
          "Stop after so many differences. In breakdown, show so many values (default: 50).")
  public long limit = Long.MAX_VALUE;

  @Option(
      names = "--max-lag",
      paramLabel = "TIME",
      description =
          "Where the tables are being written, the longest wait for a change to reach the target"
              + " (default: 30s).")
  public @Nullable Duration maxLag;

  @Option(
      names = "--allow-empty-tables",
      description = "Give a verdict even if a condition or a soft-delete column leaves no row.")
  boolean allowEmptyTables;

  @Option(
      names = {"--assume-unique-key", "--skip-sort-results", "--legacy"},
      hidden = true)
  boolean[] needless = {};

  public DiffRun.Options toOptions(TableArguments.Request request, boolean oneAtATime) {
    int count = threads.equalsIgnoreCase("serial") ? 1 : NumberUtils.toInt(threads.strip());
    if (limit < 1
        || count < 1
        || count > MAX_THREADS
        || (rowsPerSecond != null && rowsPerSecond < 1)) {
      throw new LockstepException(
          "--limit and --max-rows-per-second must be at least 1, and --threads from 1 to 256, or"
              + " serial");
    }
    if (factor < 2 || factor > 4096 || threshold < 1) {
      throw new LockstepException(
          "--bisection-factor must be from 2 to 4096, and --bisection-threshold at least 1");
    }
    Config config = request.config();
    long cap =
        rowsPerSecond != null
            ? rowsPerSecond
            : config == null ? RowRateLimiter.UNLIMITED : config.sweep().maxRowsPerSecond();
    return new DiffRun.Options(
        algorithm.fingerprint(
            request.source(),
            request.target(),
            fingerprint,
            config == null ? null : config.sweep().fingerprint()),
        BisectSizes.DEFAULT.splitting(factor, threshold),
        oneAtATime ? 1 : count,
        limit,
        new RowRateLimiter(cap, count),
        maxLoad != null
            ? SweepLimits.maxLoad(maxLoad)
            : config == null ? MaxLoad.DEFAULT : config.sweep().maxLoad(),
        maxLag(request),
        allowEmptyTables || (config != null && config.safeguards().allowEmptyTables()));
  }

  public Duration maxLag(TableArguments.Request request) {
    Config config = request.config();
    return requireNonNullElse(
        maxLag, config == null ? DiffRun.Options.MAX_LAG : config.rounds().maxLag());
  }
}
