package dev.lockstep.model;

import java.io.Serializable;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The result of one {@code diff}.
 *
 * @param notCompared what was left out, and why
 */
public record Summary(List<Table> tables, List<String> notCompared) implements Event {
  public enum Outcome {
    EQUAL,
    DIFFERENT,
    INCOMPLETE
  }

  /** The counts for one table. {@code schema} counts the columns that the target lacks. */
  public record Table(
      String table,
      Fingerprint fingerprint,
      long sourceRows,
      long targetRows,
      long missing,
      long extra,
      long changed,
      long schema)
      implements Serializable {}

  public long total(ToLongFunction<Table> count) {
    return tables.stream().mapToLong(count).sum();
  }

  public Outcome verdict() {
    if (total(table -> table.missing + table.extra + table.changed + table.schema) > 0) {
      return Outcome.DIFFERENT;
    }
    return notCompared.isEmpty() ? Outcome.EQUAL : Outcome.INCOMPLETE;
  }
}
