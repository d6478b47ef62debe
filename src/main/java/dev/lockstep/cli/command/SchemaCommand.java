package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.FormatOption;
import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.cli.output.Console;
import dev.lockstep.config.Config;
import dev.lockstep.diff.schema.SchemaRun;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.report.ChecklistText;
import dev.lockstep.report.RecordFormat;
import dev.lockstep.spi.Stores;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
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

  @Option(
      names = "--all",
      description =
          "List the harmless and the accepted differences too. A harmless one then gives the exit"
              + " status 1.")
  boolean all;

  @Spec CommandLine.Model.@Nullable CommandSpec spec;

  @Override
  public Integer call() {
    TableArguments.Request request = tables.resolve(requireNonNull(spec));
    try (Stores stores = Stores.open(request.source(), request.target(), 1)) {
      stores.caveats().forEach(caveat -> Console.note("note: " + caveat));
      Config config = request.config();
      Checklist.Part<SchemaDifference> result =
          SchemaRun.compare(
              stores,
              TablePlanner.plan(stores, request.tables(), request.heartbeat()),
              config == null ? List.of() : config.safeguards().acceptedDifferences());
      boolean folds = !all && format.chosen == RecordFormat.TEXT;
      result.items().stream()
          .filter(difference -> !(folds && difference.impact().isFolded()))
          .forEach(difference -> format.print(difference, request.name()));
      result.notes().forEach(note -> Console.note("note: " + note));
      result.problems().forEach(Console::error);
      if (result.problems().isEmpty() || !result.items().isEmpty()) {
        Console.note(
            ChecklistText.summary(result)
                + (folds && result.count(difference -> difference.impact().isFolded()) > 0
                    ? ". --all lists every one"
                    : ""));
      }
      return result.count(
                  difference ->
                      difference.impact().counts()
                          || (all && difference.impact() == SchemaDifference.Impact.HARMLESS))
              > 0
          ? ExitStatus.DIFFERENT
          : result.problems().isEmpty() ? ExitStatus.SAME : ExitStatus.NO_VERDICT;
    }
  }
}
