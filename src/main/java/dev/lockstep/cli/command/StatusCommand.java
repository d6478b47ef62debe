package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.option.FormatOption;
import dev.lockstep.config.Config;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.watch.WatchClient;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Print the verdict now.")
public final class StatusCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();
  @Mixin FormatOption format = new FormatOption();

  @Option(names = "--findings", description = "List the open findings first.")
  boolean findings;

  @Override
  public Integer call() {
    Config config = argument.read();
    try (WatchClient watch = new WatchClient(config)) {
      WatchStatus status = watch.status();
      if (findings) {
        status
            .tables()
            .forEach(
                table ->
                    watch
                        .openFindings(table.table())
                        .forEach(finding -> format.print(finding, config.name())));
      }
      format.print(status, config.name());
      return ExitStatus.of(status.verdict());
    }
  }
}
