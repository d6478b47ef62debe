package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.LogPlace;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.RowSlice;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint holds of a table beside its {@link TableStateMaps}. Its fields are a stored
 * format.
 */
public record ConvergerState(
    @Nullable PairDefinition definition,
    String catalog,
    Set<Side> streamed,
    Doubts doubts,
    Findings findings,
    Sweeps sweeps,
    Map<Side, Audit> audits,
    Pipeline pipeline) {
  /** Format 1 has neither of the last two. */
  public ConvergerState {
    audits = requireNonNullElse(audits, Map.of());
    pipeline = requireNonNullElse(pipeline, Pipeline.EMPTY);
  }

  public static final ConvergerState EMPTY =
      new ConvergerState(
          null,
          "",
          Set.of(),
          new Doubts(0, 0, 0, 0),
          new Findings(0, 0, 0, false, null),
          new Sweeps(0, null, null, Partitions.NONE, List.of()),
          Map.of(),
          Pipeline.EMPTY);

  /**
   * What a pipeline is known to owe the table.
   *
   * @param lastWrite the source's, or null if its stream has shown none
   * @param forgotChanges whether doubts were dropped while their changes were on their way
   */
  public record Pipeline(@Nullable LogPlace lastWrite, boolean forgotChanges) {
    public static final Pipeline EMPTY = new Pipeline(null, false);
  }

  /** The rows that a server has counted as written, less those that its stream has shown. */
  public record Surplus(String epoch, long rows) {}

  /**
   * See {@link UnloggedWriteDetector}. The last transaction is kept because it may be delivered
   * again.
   */
  public record Audit(
      long streamedRows,
      long lastBegun,
      long rowsBeforeLast,
      long accesses,
      @Nullable Surplus beforeRunningSweep,
      @Nullable Surplus beforeCompleteSweep) {
    static final Audit EMPTY = new Audit(0, 0, 0, 0, null, null);
  }

  /**
   * The ordinals in use lie from {@code head} up to {@code tail}. Only a round can settle one below
   * {@code suspectBelow}.
   */
  public record Doubts(long head, long tail, long size, long suspectBelow) {}

  /**
   * The counts of findings.
   *
   * @param unlisted differing rows that were not followed since the last sweep was ordered
   * @param unlistedBefore the same count up to that order, until that sweep is complete
   */
  public record Findings(
      long open,
      long unlisted,
      long unlistedBefore,
      boolean overflowAnnounced,
      @Nullable Finding schema) {}

  /**
   * What sweeps vouch for.
   *
   * @param complete the last whole sweep, unless something has happened since to void it
   * @param flooded rising ranges whose doubts were dropped, and whose sweeps are yet to be ordered
   */
  public record Sweeps(
      long lastToken,
      @Nullable SweepProgress running,
      @Nullable SweepProgress complete,
      Partitions partitions,
      List<KeyInterval> flooded) {
    /** Format 1 has neither of the last two. */
    public Sweeps {
      partitions = requireNonNullElse(partitions, Partitions.NONE);
      flooded = requireNonNullElse(flooded, List.of());
    }
  }

  /** The keys whose first column lies from one integer to another, both included. */
  public record KeyInterval(long first, long last) {
    /** A double, as the difference may not fit a long. */
    double width() {
      return (double) last - first;
    }
  }

  /**
   * The partitions that can be swept by themselves.
   *
   * @param known by their stamps
   * @param unswept the rows of those that have come or gone, and of a flooded range, for which the
   *     complete sweep does not vouch
   * @param sweeping how many of those, from the first on, the running sweep is of; 0 if it is of
   *     the whole table
   */
  public record Partitions(Map<String, RowSlice> known, List<RowSlice> unswept, int sweeping) {
    public static final Partitions NONE = new Partitions(Map.of(), List.of(), 0);
  }

  /**
   * The progress of one sweep.
   *
   * @param request the newest {@code cutover} request when it was ordered
   * @param chunks how many there are in all, or -1 until the last has been seen
   */
  public record SweepProgress(
      long token,
      boolean routine,
      long orderedAt,
      long request,
      long attempt,
      long done,
      long chunks,
      long rows,
      long advancedAt) {}
}
