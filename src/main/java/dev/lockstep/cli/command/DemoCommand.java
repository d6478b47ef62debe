package dev.lockstep.cli.command;

import dev.lockstep.addon.Addon;
import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.LogFile;
import dev.lockstep.cli.option.FlinkOption;
import dev.lockstep.demo.Demo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Start two PostgreSQL servers and Kafka, and show drift being caught.")
public final class DemoCommand implements Callable<Integer> {
  @Option(
      names = "--flink-conf",
      paramLabel = "DIR",
      description = "The folder of Flink's config.yaml (default: Lockstep's own flink-conf).")
  Path flinkConf = FlinkOption.ownFolder();

  @Option(names = "--keep", description = "Leave everything running afterwards, until Ctrl-C.")
  boolean keep;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Addon.DEMO.require("the demo");
    return Demo.run(flinkConf, keep, System.out, state -> LogFile.to(state.log(), false))
        ? ExitStatus.SAME
        : ExitStatus.DIFFERENT;
  }
}
