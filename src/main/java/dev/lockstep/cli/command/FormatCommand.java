package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.SavedSummaryArgument;
import dev.lockstep.cli.option.ViewOptions;
import dev.lockstep.model.result.DiffReport;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "format",
    description = "Print a saved summary again. The exit status is its verdict.",
    sortOptions = false)
public final class FormatCommand implements Callable<Integer> {
  @Mixin SavedSummaryArgument saved = new SavedSummaryArgument();
  @Mixin ViewOptions view = new ViewOptions();

  @Override
  public Integer call() {
    DiffReport report = saved.read();
    view.print(report, null);
    return ExitStatus.of(report.verdict());
  }
}
