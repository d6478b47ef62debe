package dev.lockstep.watch.converge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.watch.inference.PipelineObserver;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded run behind a pipeline of lanes: a storm of stalls, replays, idle spells, restarts and
 * faults, and then calm.
 */
final class PipelineSimulation {
  private static final int STORM_STEPS = 250;
  static final long MAX_LAG = 3000;
  private static final long PATIENCE = 40 * MAX_LAG;

  final PipelineRun run;
  private final SplittableRandom random;
  private final SimulatedPipeline pipeline;
  private final SimulatedJob job;
  private final boolean faulty;
  private final boolean heartbeat;

  /**
   * Whether lanes go back and the watch restarts, after which it cannot know all that is on its
   * way.
   */
  private final boolean crashes;

  /** How many keys must arrive to overtake another. */
  private final int window;

  private final int keys;
  private final int rate;
  private final double skew;

  /** Few values make rows return to earlier states; many make every write unique. */
  private final int values;

  private final boolean omitsValues;

  private long idleUntil;
  private long uniqueValue;

  PipelineSimulation(long seed, boolean faulty) {
    this.random = new SplittableRandom(seed);
    this.faulty = faulty;
    // The more lanes are allowed for, the more changes it takes to overtake one, so most runs allow
    // for few.
    int allowed = chance(4) ? 64 : 2 << random.nextInt(3);
    int lanes = chance(5) ? 1 : chance(2) ? allowed : 1 + random.nextInt(allowed);
    this.window = PipelineObserver.keysToOvertake(allowed);
    int scale = allowed == 64 && !chance(12) ? 40 : window;
    this.keys = 5 + random.nextInt(4 * scale);
    this.rate = 1 + random.nextInt(scale / 6);
    this.skew = List.of(1.0, 1.0, 3.0, 20.0).get(random.nextInt(4));
    this.values = chance(4) ? 2 + random.nextInt(3) : 0;
    this.omitsValues = chance(3);
    this.heartbeat = chance(4);
    this.crashes = !chance(4);
    this.pipeline =
        new SimulatedPipeline(
            random, lanes, List.of(SimulatedPipeline.Style.values()).get(random.nextInt(4)));
    pipeline.versionsAreUnique = values == 0;
    pipeline.delayMillis = chance(2) ? 0 : random.nextInt(900);
    IntStream.range(0, keys).filter(id -> id % 4 > 0).forEach(id -> pipeline.seed(row(id, null)));
    this.run =
        new PipelineRun(
            pipeline,
            random,
            new ConvergerSettings(
                Duration.ofMillis(random.nextInt(1000)),
                chance(4) ? 1 : 2,
                Duration.ofMillis(MAX_LAG),
                allowed,
                100_000,
                Duration.ofSeconds(chance(4) ? 10 : 100_000),
                Duration.ofSeconds(5),
                true),
            heartbeat);
    this.job = run.job;
    run.speed = chance(2) ? Integer.MAX_VALUE : 2 + 3 * rate / lanes;
    if (chance(3)) {
      lagBeforeTheWatch();
    }
  }

  private void lagBeforeTheWatch() {
    for (int left = random.nextInt(100 * rate); left > 0; left--) {
      write(job.now - 1000, false);
    }
    Stream.of(Side.values()).forEach(side -> job.loseSlot(side, 0));
    if (chance(2)) {
      stall();
    }
  }

  void run() {
    for (int step = 0; step < STORM_STEPS; step++) {
      storm();
      run.step();
      if (!crashes && !faulty && job.status != null && job.status.verdict() == Verdict.IN_SYNC) {
        assertThat(
                pipeline.comingBack(
                    Math.max(
                        pipeline.followedSince,
                        Math.max(pipeline.rememberedSince, job.now - MAX_LAG)),
                    job.status.asOf().toEpochMilli()))
            .as("keys that changed and came back")
            .isEmpty();
      }
    }
    pipeline.lanes.forEach(lane -> lane.stalledUntil = 0);
    run.speed = Integer.MAX_VALUE;
    run.until("the pipeline drained", PATIENCE, () -> {}, pipeline::isDrained);
    pipeline.dropsDeletes = false;
    pipeline.garbles = false;
    Set<Key> differing = pipeline.differing();
    if (!differing.isEmpty()) {
      run.until(
          "there was a finding or an overdue key",
          PATIENCE,
          () -> {},
          () ->
              job.status.verdict() == Verdict.DRIFTED
                  || (run.isLagging() && job.status.gauges().overdue().count() > 0));
      run.until(
          "every fault was found",
          PATIENCE,
          () -> run.insert(window / 8),
          () -> job.ledger.keySet().equals(differing));
      run.until("the pipeline drained", PATIENCE, () -> {}, pipeline::isDrained);
      pipeline.heal(job.now);
    }
    run.expectInSync(PATIENCE);
  }

  private void storm() {
    long now = job.now;
    for (int left = now < idleUntil ? 0 : random.nextInt(2 * rate + 1); left > 0; left--) {
      write(now, faulty && chance(40 * rate));
    }
    switch (random.nextInt(400)) {
      case 0, 1, 2, 3, 4, 5 -> stall();
      case 6, 7, 8 -> idleUntil = now + random.nextLong(5 * MAX_LAG);
      case 9, 10, 11, 12 ->
          run.streamStalledUntil.put(
              chance(2) ? Side.SOURCE : Side.TARGET, now + random.nextInt(4000));
      case 13, 14, 15, 16 -> job.request = now;
      case 17, 18, 19, 20, 21 -> replay();
      case 22 -> restart();
      case 23 -> {
        if (faulty && pipeline.lanes.stream().noneMatch(pipeline::holdsUnseenChanges) && !crashes) {
          pipeline.dropsDeletes = chance(2);
          pipeline.garbles = !pipeline.dropsDeletes;
        }
      }
      default -> {}
    }
    if (faulty && chance(80)) {
      int id = random.nextInt(keys);
      pipeline.strayWrite(
          Key.of(Integer.toString(id)),
          chance(4) ? null : Row.of(Integer.toString(id), "stray", value()),
          now);
    }
    if (crashes && chance(25)) {
      job.checkpoint();
    }
  }

  private void write(long now, boolean fault) {
    int id = (int) (keys * Math.pow(random.nextDouble(), skew));
    Key key = Key.of(Integer.toString(id));
    Row old = pipeline.source.rows.get(key);
    Row row = old != null && chance(8) ? null : row(id, old);

    boolean spills =
        values == 0
            && row != null
            && pipeline.style == SimulatedPipeline.Style.ONE_BY_ONE
            && !crashes
            && chance(2);
    pipeline.write(
        key,
        row,
        !fault
            ? SimulatedPipeline.Fault.NONE
            : spills
                ? SimulatedPipeline.Fault.SPILLS
                : chance(2) ? SimulatedPipeline.Fault.LOSES : SimulatedPipeline.Fault.ALTERS,
        now);
  }

  private Row row(int id, Row old) {
    String small = value();
    return Row.of(
        Integer.toString(id),
        small,
        omitsValues && old != null && !chance(10) ? old.get(2) : small);
  }

  private String value() {
    return Long.toString(values == 0 ? ++uniqueValue : random.nextInt(values));
  }

  /**
   * One lane, some, or the whole table. A lane that stops in the middle of a batch is not held for
   * long.
   */
  private void stall() {
    int oneIn = List.of(1, 2, pipeline.lanes.size()).get(random.nextInt(3));
    long millis = random.nextLong(chance(2) ? MAX_LAG : 6 * MAX_LAG);
    pipeline.lanes.stream()
        .filter(lane -> chance(oneIn))
        .forEach(
            lane ->
                lane.stalledUntil =
                    job.now + (lane.parts.isEmpty() ? millis : Math.min(millis, MAX_LAG / 2)));
  }

  /**
   * A heartbeat takes the pipeline to be sound once there has been a verdict, so it is not shown
   * versions older than the watch.
   */
  private void replay() {
    int oneIn = chance(2) ? 1 : pipeline.lanes.size();
    long notBefore = heartbeat ? Math.max(pipeline.followedSince, pipeline.rememberedSince) + 1 : 0;
    for (SimulatedPipeline.Lane lane :
        crashes && !(heartbeat && omitsValues && !job.sawOmission)
            ? pipeline.lanes
            : List.<SimulatedPipeline.Lane>of()) {
      if (chance(oneIn)) {
        pipeline.replay(lane, random.nextInt(1 + 100 * rate / pipeline.lanes.size()), notBefore);
        pipeline.deliver(lane, 1 + random.nextInt(1 + 50 * rate / pipeline.lanes.size()), job.now);
      }
    }
    if (chance(2)) {
      stall();
    }
  }

  private void restart() {
    if (crashes) {
      job.restart();
    }
  }

  private boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }
}
