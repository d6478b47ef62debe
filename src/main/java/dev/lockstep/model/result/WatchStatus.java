package dev.lockstep.model.result;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What {@code watch} knows of all its tables.
 *
 * @param obstacle why there is no verdict, whatever the tables say
 */
public record WatchStatus(List<TableStatus> tables, @Nullable Reason obstacle)
    implements OutputRecord {
  public Verdict verdict() {
    if (obstacle != null || tables.isEmpty()) {
      return Verdict.UNKNOWN;
    }
    if (any(Verdict.DRIFTED)) {
      return Verdict.DRIFTED;
    }
    return any(Verdict.UNKNOWN) ? Verdict.UNKNOWN : Verdict.IN_SYNC;
  }

  /**
   * Why the verdict is unknown: the obstacle, or else the first table's reason that says more than
   * that it is waiting.
   */
  public @Nullable Reason reason() {
    if (obstacle != null || verdict() != Verdict.UNKNOWN) {
      return obstacle;
    }
    return tables.stream()
        .map(TableStatus::reason)
        .filter(Objects::nonNull)
        .min(Comparator.comparing(reason -> reason.code() == Reason.Code.SETTLING_DOUBTS))
        .orElse(null);
  }

  public long total(ToLongFunction<TableStatus> count) {
    return tables.stream().mapToLong(count).sum();
  }

  /** The oldest of the tables' times, or null while one has none. */
  public @Nullable Instant asOf() {
    if (tables.stream().anyMatch(table -> table.asOf() == null)) {
      return null;
    }
    return tables.stream().map(TableStatus::asOf).min(Comparator.naturalOrder()).orElse(null);
  }

  /** This status once it can no longer be relied on. */
  public WatchStatus withdrawn(Reason why) {
    return new WatchStatus(tables.stream().map(table -> table.withdrawn(why)).toList(), why);
  }

  private boolean any(Verdict verdict) {
    return tables.stream().anyMatch(table -> table.verdict() == verdict);
  }
}
