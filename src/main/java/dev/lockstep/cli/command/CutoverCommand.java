package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.option.FormatOption;
import dev.lockstep.cli.output.Console;
import dev.lockstep.config.Config;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.watch.WatchClient;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "cutover",
    description = "Wait for a verdict that covers everything committed before this command began.")
public final class CutoverCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();
  @Mixin FormatOption format = new FormatOption();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait (default: 10m).")
  Duration timeout = Duration.ofMinutes(10);

  @Override
  public Integer call() throws InterruptedException {
    Config config = argument.read();
    try (WatchClient watch = new WatchClient(config)) {
      WatchStatus status = watch.cutover(timeout, WatchClient.AFTER_DRIFT, Console::note);
      format.print(status, config.name());
      if (status.verdict() == Verdict.UNKNOWN) {
        Console.error("no verdict, so do not cut over: " + status.reason());
      }
      return ExitStatus.of(status.verdict());
    }
  }
}
