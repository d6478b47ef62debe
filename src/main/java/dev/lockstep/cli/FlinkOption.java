package dev.lockstep.cli;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The option of the commands that run Flink. */
final class FlinkOption {
  @Option(
      names = "--flink-conf",
      paramLabel = "DIR",
      description = "The folder of Flink's config.yaml (default: Lockstep's own flink-conf).")
  Path folder = Path.of(System.getProperty("lockstep.home", "."), "flink-conf");
}
