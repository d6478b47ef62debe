package dev.lockstep.model.result;

import java.io.Serializable;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code watch} knows of all its tables.
 *
 * @param obstacle why there is no verdict, whatever the tables say
 */
public record WatchStatus(List<TableStatus> tables, @Nullable Reason obstacle, Omitted omitted)
    implements OutputRecord {
  /** More would not fit a record of Kafka under its default settings. */
  private static final int MAX_ANNOUNCED = 1000;

  private static final int ABRIDGED = 100;

  /** The tables that an abridged status does not list, and their counts. */
  public record Omitted(int tables, long open, long inDoubt) implements Serializable {
    public static final Omitted NONE = new Omitted(0, 0, 0);
  }

  public WatchStatus(List<TableStatus> tables, @Nullable Reason obstacle) {
    this(tables, obstacle, Omitted.NONE);
  }

  public boolean isTooLongToAnnounce() {
    return tables.size() > MAX_ANNOUNCED;
  }

  /**
   * Lists only the tables that most need attention, and those that give the whole its reason and
   * its time.
   */
  public WatchStatus abridged() {
    Reason reason = reason();
    Comparator<TableStatus> oldest =
        Comparator.comparing(TableStatus::asOf, Comparator.nullsFirst(Comparator.naturalOrder()));
    WatchStatus listed =
        new WatchStatus(
            Stream.of(
                    tables.stream()
                        .filter(table -> reason != null && reason.equals(table.reason()))
                        .limit(1),
                    tables.stream().min(oldest).stream(),
                    Stream.of(Verdict.DRIFTED, Verdict.UNKNOWN)
                        .flatMap(
                            verdict ->
                                tables.stream()
                                    .filter(table -> table.verdict() == verdict)
                                    .limit(ABRIDGED)))
                .flatMap(some -> some)
                .distinct()
                .limit(ABRIDGED)
                .toList(),
            obstacle);
    return new WatchStatus(
        listed.tables,
        obstacle,
        new Omitted(
            tables.size() - listed.tables.size(),
            total(TableStatus::open) - listed.total(TableStatus::open),
            total(TableStatus::inDoubt) - listed.total(TableStatus::inDoubt)));
  }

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
