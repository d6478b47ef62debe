package dev.lockstep.cli.command;

import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.cli.option.ToleranceOptions;
import dev.lockstep.cli.output.DiffOutput;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
    name = "summary",
    description = "Compare tables once, and say which columns differ, by how much and likely why.",
    sortOptions = false,
    customSynopsis = {ComparingCommand.TABLES, ComparingCommand.FILE, ComparingCommand.CONFIG})
public class SummaryCommand extends ReportingCommand {
  @Override
  TableArguments.Request request() {
    return request(ToleranceOptions.OF_SUMMARIES);
  }

  @Override
  final Optional<DiffOutput> output(TableArguments.Request request) {
    return Optional.empty();
  }

  @Override
  final boolean keepsReport() {
    return true;
  }
}
