package dev.lockstep.watch.converge;

import dev.lockstep.model.Key;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.WriteCount;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.spec.RowSlice;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the job tells a table's {@link Converger}. */
public sealed interface ConvergerInput extends Serializable {
  /**
   * {@code server} is a place among the side's URLs, and the event's positions are that server's
   * alone.
   */
  record Streamed(Side side, int server, StreamEvent event) implements ConvergerInput {
    StreamProgress.Origin origin() {
      return new StreamProgress.Origin(side, server);
    }
  }

  /** Stands in a stream for a run of changes that comes by another way. */
  record RunId(Side side, int server, long number) implements ConvergerInput {
    StreamProgress.Origin origin() {
      return new StreamProgress.Origin(side, server);
    }
  }

  /**
   * Changes that follow one another in a table's stream.
   *
   * @param changes may be decoded only as each is asked for
   */
  record ChangeRun(
      RunId id,
      StreamEvent.ColumnLayout layout,
      List<StreamEvent.Change> changes,
      @Nullable RunDigests digests)
      implements ConvergerInput {}

  /** They hold only while the table's {@link Described#catalog} is this one. */
  record RunDigests(String catalog, List<DigestedChange> changes) {}

  /**
   * What the catalogs say of the table. It comes before the first tick, and again only when it has
   * changed.
   *
   * @param catalog changes whenever the table must be swept again
   * @param streamed the sides whose streams carry the table
   * @param partly those of them whose streams do not tell all, as past a cascade or a filter
   * @param needsSweeps whether a row can change with no event to put it in doubt
   * @param partitions by their stamps, those that can be swept by themselves
   * @param leadingKey set if a range of the key's first column can be swept by itself
   */
  record Described(
      PairDefinition definition,
      String catalog,
      Set<Side> streamed,
      Set<Side> partly,
      boolean needsSweeps,
      Map<String, RowSlice> partitions,
      @Nullable IntegerColumn leadingKey)
      implements ConvergerInput {
    public boolean tellsAll(Side side) {
      return streamed.contains(side) && !partly.contains(side);
    }
  }

  /** A column of integers that fit a long, as each side's SQL names it. */
  record IntegerColumn(String source, String target) implements Serializable {
    RowSlice within(ConvergerState.KeyInterval keys) {
      String bounds = " BETWEEN " + keys.first() + " AND " + keys.last();
      return new RowSlice(source + bounds, target + bounds);
    }
  }

  /**
   * The job's regular look at both databases.
   *
   * @param probe the newest probe since the last tick, which has passed the barrier unless the
   *     converger is to judge that
   * @param caveat why no verdict may be {@code in-sync}, though the table can be judged
   * @param request the newest {@code cutover} request
   * @param inSweepWindow whether routine sweeps may run at this hour
   */
  record Tick(
      Replication replication,
      @Nullable VerdictPoint probe,
      @Nullable String caveat,
      long request,
      Counts counts,
      boolean inSweepWindow)
      implements ConvergerInput {
    public Tick counting(Map<Side, WriteCount> bySide) {
      return new Tick(
          replication,
          probe,
          caveat,
          request,
          new Counts(counts.at(), counts.bypassable(), bySide),
          inSweepWindow);
    }
  }

  /**
   * What is known of a table's replication, apart from the streams.
   *
   * @param applied how far the barrier has come, or nowhere if there is none
   * @param pipeline set if the barrier is a pipeline's, and the source's stream can tell when the
   *     table is idle
   * @param inference set if the two streams tell the pipeline's progress, so that no verdict waits
   *     for the barrier
   */
  record Replication(
      Evidence evidence,
      Position applied,
      long lagMillis,
      @Nullable PipelineProgress pipeline,
      @Nullable Inference inference)
      implements Serializable {}

  /**
   * What may convict a key that the streams do not show to be on its way.
   *
   * @param heartbeat the newest that has arrived
   * @param timer whether {@code max-lag} may
   * @param watchLagging whether any table of the watch is lagging
   */
  record Inference(Position heartbeat, boolean timer, boolean watchLagging)
      implements Serializable {}

  /**
   * What the servers say of a table's writes, apart from their logs.
   *
   * @param at a time before they were asked
   * @param bypassable the sides on which a write can bypass the log
   * @param bySide for those of them that keep a count
   */
  record Counts(long at, Set<Side> bypassable, Map<Side, WriteCount> bySide)
      implements Serializable {
    public static final Counts NONE = new Counts(0, Set.of(), Map.of());
  }

  /**
   * A table of a whole schema is not on both sides.
   *
   * @param onlyIn null once it is on neither
   * @param at a time before the catalogs were read
   */
  record Unpaired(@Nullable Side onlyIn, long at, @Nullable String caveat, long request)
      implements ConvergerInput {}

  /**
   * The table cannot be judged for now.
   *
   * @param forget whether it must be swept again afterwards
   */
  record Blocked(Reason reason, boolean forget) implements ConvergerInput {}

  /** What a sweep has to say. */
  sealed interface OfSweep extends ConvergerInput {}

  /** Keys that a sweep saw differ. */
  record Suspects(SweepAttempt sweep, List<Key> keys) implements OfSweep {}

  /** Keys of findings whose rows have been repaired, on a side whose stream would not say so. */
  record Repaired(List<Key> keys) implements ConvergerInput {}

  /**
   * One chunk of a sweep is done. Chunks are numbered from 0, and may finish in any order.
   *
   * @param slowedBy why the sweep is backing off, if it is
   */
  record ChunkSwept(
      SweepAttempt sweep, long chunk, boolean last, long rows, @Nullable String slowedBy)
      implements OfSweep {}

  /** One chunk could not be swept, and will be tried again. The others stand. */
  record ChunkFailed(SweepAttempt sweep, long chunk, String reason) implements OfSweep {}

  /** The new rows that wait to be loaded into the target. */
  record Backlog(long rows) implements ConvergerInput {}

  record SweepFailed(SweepAttempt sweep, String reason) implements OfSweep {}

  /**
   * One attempt at a {@link SweepOrder}.
   *
   * @param attempt greater for each later attempt
   * @param signature of the comparison that made its keys
   */
  record SweepAttempt(long token, long attempt, String signature) implements Serializable {}
}
