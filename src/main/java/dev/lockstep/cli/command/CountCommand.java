package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.cli.output.CountOutput;
import dev.lockstep.cli.output.DiffOutput;
import dev.lockstep.report.ReportFormat;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
    name = "count",
    description = "Compare tables once, and print how many rows differ.",
    sortOptions = false,
    customSynopsis = {ComparingCommand.TABLES, ComparingCommand.FILE, ComparingCommand.CONFIG})
public final class CountCommand extends ReportingCommand {
  @Override
  Optional<DiffOutput> output(TableArguments.Request request) {
    return requireNonNullElse(view.layout, ReportFormat.TEXT)
        .records()
        .map(format -> new CountOutput(format, request.name()));
  }
}
