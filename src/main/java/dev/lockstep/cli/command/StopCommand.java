package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.option.FlinkOption;
import dev.lockstep.cli.output.Console;
import dev.lockstep.job.runtime.ClusterWatch;
import dev.lockstep.job.runtime.RestCluster;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "stop",
    description =
        "Stop a watch on a cluster with a savepoint, and print its path. The next watch resumes"
            + " from it.")
public final class StopCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();
  @Mixin FlinkOption flink = new FlinkOption();

  @Option(
      names = "--savepoint-dir",
      paramLabel = "URI",
      description =
          "Where the savepoint goes (default: the cluster's"
              + " execution.checkpointing.savepoint-dir).")
  @Nullable String folder;

  @Override
  public Integer call() {
    RestCluster cluster = flink.atAddress();
    System.out.println(new ClusterWatch(argument.read(), Console::note).stop(cluster, folder));
    return ExitStatus.SAME;
  }
}
