package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.FormatOption;
import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.cli.output.Console;
import dev.lockstep.diff.SchemaRun;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.spi.Stores;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Spec;

@Command(
    name = "schema",
    description = "List how the tables' definitions differ. It reads no rows.",
    customSynopsis = {
      "lockstep schema [OPTIONS] URL TABLE [URL] TABLE",
      "   or: lockstep schema [OPTIONS] CONFIG"
    })
public final class SchemaCommand implements Callable<Integer> {
  @Mixin TableArguments tables = new TableArguments();
  @Mixin FormatOption format = new FormatOption();
  @Spec CommandLine.Model.@Nullable CommandSpec spec;

  @Override
  public Integer call() {
    TableArguments.Request request = tables.resolve(requireNonNull(spec));
    try (Stores stores = Stores.open(request.source(), request.target(), 1)) {
      stores.caveats().forEach(caveat -> Console.note("note: " + caveat));
      SchemaRun.Result result = SchemaRun.compare(stores, request.tables(), request.heartbeat());
      result.differences().forEach(difference -> format.print(difference, request.name()));
      result.problems().forEach(Console::error);
      if (result.verdict() == DiffSummary.Outcome.EQUAL) {
        Console.note("the definitions agree");
      }
      return ExitStatus.of(result.verdict());
    }
  }
}
