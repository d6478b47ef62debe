package dev.lockstep.diff;

import dev.lockstep.compare.SchemaDiff;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Stores;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of {@code schema}, which compares the tables' definitions and reads no rows. */
public final class SchemaRun {
  /** {@code problems} say what could not be compared. */
  public record Result(List<SchemaDifference> differences, List<String> problems) {
    public DiffSummary.Outcome verdict() {
      return !differences.isEmpty()
          ? DiffSummary.Outcome.DIFFERENT
          : problems.isEmpty() ? DiffSummary.Outcome.EQUAL : DiffSummary.Outcome.INCOMPLETE;
    }
  }

  private SchemaRun() {}

  public static Result compare(Stores stores, List<TableSpec> tables, @Nullable String heartbeat) {
    Pairing pairing = TablePlanner.plan(stores, tables, heartbeat);
    Result result = new Result(new ArrayList<>(), new ArrayList<>(pairing.problems()));
    for (TablePair pair : pairing.pairs()) {
      Side onlyIn = pairing.onlyIn().get(pair);
      try {
        result
            .differences()
            .addAll(
                onlyIn == null
                    ? SchemaDiff.of(stores.describe(pair))
                    : List.of(oneSided(pair, onlyIn)));
      } catch (LockstepException failure) {
        result.problems().add(failure.getMessage());
      }
    }
    return result;
  }

  private static SchemaDifference oneSided(TablePair pair, Side onlyIn) {
    String name = pair.on(onlyIn).toString();
    return new SchemaDifference(
        name,
        SchemaDifference.Aspect.TABLE,
        null,
        onlyIn == Side.SOURCE ? name : null,
        onlyIn == Side.TARGET ? name : null);
  }
}
