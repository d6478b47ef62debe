package dev.lockstep.watch.converge;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.Verdict;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/**
 * A watch of a {@link SimulatedPipeline} that has no barrier, moved on a tenth of a second at a
 * time.
 */
final class PipelineRun {
  static final int STEP_MILLIS = 100;

  final SimulatedPipeline pipeline;
  final SimulatedJob job;
  final SplittableRandom random;
  final long maxLag;

  /** The most changes that a lane applies in one step. */
  int speed = Integer.MAX_VALUE;

  final Map<Side, Long> streamStalledUntil = new EnumMap<>(Side.class);

  /**
   * Whether a lane may sit on changes that the watch has not seen, with no sign of it, for longer
   * than max-lag.
   */
  boolean hidesUnseenChanges;

  private final Map<SimulatedPipeline.Lane, Long> showedAt = new HashMap<>();
  private int steps;
  private int nextId = 1_000_000;

  PipelineRun(
      SimulatedPipeline pipeline,
      SplittableRandom random,
      ConvergerSettings rules,
      boolean heartbeat) {
    this.pipeline = pipeline;
    this.random = random;
    this.maxLag = rules.maxLag().toMillis();
    this.job =
        new SimulatedJob(
            pipeline,
            random,
            rules,
            Set.of(Side.values()),
            Set.of(),
            heartbeat ? SimulatedStore.BarrierKind.HEARTBEAT : SimulatedStore.BarrierKind.NONE);

    pipeline.startedAt = job.now;
  }

  void step() {
    job.now += STEP_MILLIS;
    pipeline.heartbeatsCarried = pipeline.source.log.size();
    for (SimulatedPipeline.Lane lane : pipeline.lanes) {
      if (isOverdueToShow(lane)) {
        while (!lane.isDrained()
            && pipeline.holdsUnseenChanges(lane)
            && (!lane.parts.isEmpty()
                || lane.changes.get(lane.next).at() <= job.now - pipeline.delayMillis)) {
          pipeline.deliver(lane, Integer.MAX_VALUE, job.now);
        }
      } else if (job.now >= lane.stalledUntil && !lane.isDrained()) {
        pipeline.deliver(lane, speed, job.now);
      }
    }
    job.work();
    job.work();
    for (Side side : Side.values()) {
      if (job.now >= streamStalledUntil.getOrDefault(side, 0L)) {
        job.stream(side, 0, Integer.MAX_VALUE);
      }
    }
    if (++steps % 5 == 0) {
      job.tick();
    }
  }

  /**
   * Changes that the watch never saw cannot be told from drift, unless the pipeline gives some sign
   * of being behind.
   */
  private boolean isOverdueToShow(SimulatedPipeline.Lane lane) {
    if (hidesUnseenChanges
        || !pipeline.holdsUnseenChanges(lane)
        || (steps % 5 == 0 && pipeline.isVisiblyBehind(lane))) {
      showedAt.put(lane, job.now);
    }
    return job.now
            - Math.max(showedAt.getOrDefault(lane, pipeline.startedAt), pipeline.unseenChangeAt())
        > maxLag / 3;
  }

  /** Inserts so many new rows. */
  void insert(int rows) {
    for (int left = rows; left > 0; left--) {
      String id = Integer.toString(nextId++);
      pipeline.write(Key.of(id), Row.of(id, "new", id), SimulatedPipeline.Fault.NONE, job.now);
    }
  }

  /** Returns the time that it took. */
  @CanIgnoreReturnValue
  long until(String what, long maxMillis, Runnable eachStep, BooleanSupplier done) {
    long began = job.now;
    while (job.status == null || !done.getAsBoolean()) {
      if (job.now - began > maxMillis) {
        throw new AssertionError("it never came that " + what + ": " + job.status);
      }
      eachStep.run();
      step();
    }
    return job.now - began;
  }

  void during(long millis, Runnable eachStep) {
    long end = job.now + millis;
    until("time passed", Long.MAX_VALUE, eachStep, () -> job.now >= end);
  }

  /** Asks for a cutover's verdict, and returns how long it took to be in sync. */
  @CanIgnoreReturnValue
  long expectInSync(long maxMillis) {
    long request = ++job.now;
    job.request = request;
    return until(
        "it was in sync",
        maxMillis,
        () -> {},
        () -> job.status.verdict() == Verdict.IN_SYNC && job.status.request() >= request);
  }

  boolean isLagging() {
    return job.status.reason() != null
        && job.status.reason().code() == Reason.Code.REPLICATION_LAGGING;
  }
}
