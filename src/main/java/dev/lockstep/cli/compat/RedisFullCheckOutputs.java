package dev.lockstep.cli.compat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the results of {@code redis} go, beside standard output. */
public final class RedisFullCheckOutputs {
  @Option(
      names = "--result",
      paramLabel = "FILE",
      description = "Write the differences here: database, conflict, key and field, between tabs.")
  public @Nullable Path result;

  @Option(
      names = {"-d", "--db"},
      paramLabel = "FILE",
      description = "Write each round's conflicts to the SQLite file FILE.N.")
  @Nullable Path rounds;

  @Option(
      names = "--log",
      paramLabel = "FILE",
      description = "Add the notes and the metrics to this file, in place of standard error.")
  public @Nullable Path log;

  @Option(names = "--metric", description = "Log each round's counts as JSON.")
  public boolean metrics;

  @Option(names = "--id", paramLabel = "TEXT", description = "A label for the metrics.")
  String id = "unknown";

  @Option(names = "--jobid", paramLabel = "TEXT", description = "Another.")
  String jobId = "unknown";

  @Option(names = "--taskid", paramLabel = "TEXT", description = "A third.")
  String taskId = "unknown";

  /** These two have no effect, and are taken so that a script need not change. */
  @Option(
      names = {"--loglevel", "--systemprofile"},
      hidden = true)
  List<String> passedOver = new ArrayList<>();

  public Optional<Path> fileOfRound(int round) {
    return Optional.ofNullable(rounds).map(file -> Path.of(file + "." + round));
  }

  public Map<String, String> labels() {
    return Map.of("id", id, "jobid", jobId, "taskid", taskId);
  }
}
