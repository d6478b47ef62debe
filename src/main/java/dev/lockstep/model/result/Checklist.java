package dev.lockstep.model.result;

import dev.lockstep.model.Side;
import java.io.Serializable;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What {@code cutover} has found.
 *
 * @param schemaCounts whether a harmful difference of the schemas stands in the way
 * @param unwatched the source's tables that the config leaves out
 * @param positions where each side's log ended, as its engine writes that
 */
public record Checklist(
    WatchStatus rows,
    Part<SequenceState> sequences,
    Part<SchemaDifference> schema,
    boolean schemaCounts,
    Part<String> unwatched,
    Map<Side, String> positions,
    Instant at)
    implements OutputRecord {
  /**
   * {@code problems} kept it from being checked whole, and {@code notes} are only worth knowing.
   */
  public record Part<T>(List<T> items, List<String> problems, List<String> notes)
      implements Serializable {
    public static <T> Part<T> failed(String why) {
      return new Part<>(List.of(), List.of(why), List.of());
    }

    public long count(Predicate<T> condition) {
      return items.stream().filter(condition).count();
    }
  }

  /** The worst comes last. */
  public enum Result {
    READY,
    UNKNOWN,
    NOT_READY
  }

  public Result ofRows() {
    return switch (rows.verdict()) {
      case IN_SYNC -> Result.READY;
      case DRIFTED -> Result.NOT_READY;
      case UNKNOWN -> Result.UNKNOWN;
    };
  }

  public static Result of(Part<SequenceState> sequences) {
    return sequences.count(each -> each.standing() == SequenceState.Standing.BEHIND) > 0
        ? Result.NOT_READY
        : !sequences.problems().isEmpty()
                || sequences.count(each -> each.standing() == SequenceState.Standing.UNREADABLE) > 0
            ? Result.UNKNOWN
            : Result.READY;
  }

  public Result ofSchema() {
    return schema.count(each -> each.impact() == SchemaDifference.Impact.HARMFUL) > 0
        ? Result.NOT_READY
        : schema.problems().isEmpty() ? Result.READY : Result.UNKNOWN;
  }

  public Result result() {
    return Collections.max(
        List.of(ofRows(), of(sequences), schemaCounts ? ofSchema() : Result.READY));
  }
}
