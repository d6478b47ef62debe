package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.SchemaDiff;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.SchemaDifference;
import dev.lockstep.model.Side;
import dev.lockstep.model.TablePair;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Pairing;
import dev.lockstep.spi.Stores;
import java.util.ArrayList;
import java.util.List;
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
final class SchemaCommand implements Callable<Integer> {
  @Mixin TableArguments tables = new TableArguments();
  @Mixin FormatOption format = new FormatOption();
  @Spec CommandLine.Model.@Nullable CommandSpec spec;

  @Override
  public Integer call() {
    TableArguments.Request request = tables.resolve(requireNonNull(spec));
    try (Stores stores = Stores.open(request.source(), request.target(), 1)) {
      stores.caveats().forEach(caveat -> Console.note("note: " + caveat));
      Pairing pairing = TablePlanner.plan(stores, request.tables(), request.heartbeat());
      List<String> problems = new ArrayList<>(pairing.problems());
      int found = 0;
      for (TablePair pair : pairing.pairs()) {
        try {
          List<SchemaDifference> differences =
              differences(stores, pair, pairing.onlyIn().get(pair));
          differences.forEach(difference -> format.print(difference, request.name()));
          found += differences.size();
        } catch (LockstepException failure) {
          problems.add(failure.getMessage());
        }
      }
      problems.forEach(Console::error);
      if (found == 0 && problems.isEmpty()) {
        Console.note("the definitions agree");
      }
      return found > 0 ? Exit.DIFFERENT : problems.isEmpty() ? Exit.SAME : Exit.NO_VERDICT;
    }
  }

  private static List<SchemaDifference> differences(
      Stores stores, TablePair pair, @Nullable Side onlyIn) {
    if (onlyIn == null) {
      return SchemaDiff.of(stores.describe(pair));
    }
    String name = pair.on(onlyIn).toString();
    return List.of(
        new SchemaDifference(
            name,
            SchemaDifference.Aspect.TABLE,
            null,
            onlyIn == Side.SOURCE ? name : null,
            onlyIn == Side.TARGET ? name : null));
  }
}
