package dev.lockstep.cli.command;

import dev.lockstep.cli.Exit;
import dev.lockstep.cli.option.SavedArgument;
import dev.lockstep.cli.option.ViewOptions;
import dev.lockstep.model.result.Report;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "format",
    description = "Print a saved summary again. The exit status is its verdict.",
    sortOptions = false)
public final class FormatCommand implements Callable<Integer> {
  @Mixin SavedArgument saved = new SavedArgument();
  @Mixin ViewOptions view = new ViewOptions();

  @Override
  public Integer call() {
    Report report = saved.read();
    view.print(report, null);
    return Exit.of(report.verdict());
  }
}
