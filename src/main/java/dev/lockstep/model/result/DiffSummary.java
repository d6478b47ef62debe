package dev.lockstep.model.result;

import dev.lockstep.model.Fingerprint;
import java.io.Serializable;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The result of one {@code diff}.
 *
 * @param oneSided the tables that only one side has
 * @param notCompared what was left out, and why
 * @param bytesBilled null unless a side bills its queries
 * @param parts when the rows were read, if an earlier run read some
 */
public record DiffSummary(
    List<Table> tables,
    List<String> oneSided,
    List<String> notCompared,
    @Nullable Long bytesBilled,
    List<Part> parts)
    implements OutputRecord {
  /** The rows that one run compared, between two times in ISO 8601. */
  public record Part(String from, String to, long sourceRows) implements Serializable {}

  public DiffSummary(List<Table> tables, List<String> oneSided, List<String> notCompared) {
    this(tables, oneSided, notCompared, null, List.of());
  }

  public DiffSummary billed(long bytes) {
    return new DiffSummary(tables, oneSided, notCompared, bytes, parts);
  }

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
      long duplicate,
      long schema)
      implements Serializable {

    public long differing() {
      return missing + extra + changed + duplicate;
    }
  }

  /** Begins an entry of {@code notCompared} about a table that was cut short. */
  public static final String THE_REST = "the rest of ";

  /** Whether the table was compared to its end. */
  public boolean isComplete(Table table) {
    return notCompared.stream()
        .noneMatch(entry -> entry.startsWith(THE_REST + table.table() + ": "));
  }

  /** Whether nothing at all was compared. */
  public boolean isBlank() {
    return tables.isEmpty() && oneSided.isEmpty();
  }

  public long total(ToLongFunction<Table> count) {
    return tables.stream().mapToLong(count).sum();
  }

  public Outcome verdict() {
    if (!oneSided.isEmpty() || total(table -> table.differing() + table.schema) > 0) {
      return Outcome.DIFFERENT;
    }
    return notCompared.isEmpty() ? Outcome.EQUAL : Outcome.INCOMPLETE;
  }
}
