package dev.lockstep.cli;

import dev.lockstep.demo.Demo;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Start two PostgreSQL servers and Kafka, and show drift being caught.")
final class DemoCommand implements Callable<Integer> {
  @Mixin FlinkOption flink = new FlinkOption();

  @Option(names = "--keep", description = "Leave everything running afterwards, until Ctrl-C.")
  boolean keep;

  @Override
  public Integer call() throws IOException, InterruptedException {
    return Demo.run(flink.folder, keep, System.out, state -> Logs.to(state.log(), false))
        ? Exit.SAME
        : Exit.DIFFERENT;
  }
}
