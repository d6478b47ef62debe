package dev.lockstep.watch.converge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Particular pipelines under the default settings, on a simulated clock. The oracle checks every
 * finding and every verdict.
 */
class InferredBarrierTest {
  private static final long MINUTE = 60_000;
  private static final int WRITES_A_STEP = 40;
  private static final ConvergerSettings DEFAULTS =
      new ConvergerSettings(
          Duration.ofSeconds(2),
          2,
          Duration.ofMinutes(1),
          64,
          100_000,
          Duration.ofHours(6),
          Duration.ofMinutes(1),
          true);

  private final SplittableRandom random = new SplittableRandom(1);
  private SimulatedPipeline pipeline;
  private PipelineRun run;
  private int keys;
  private long written;

  private void start(int rows, int lanes, boolean heartbeat) {
    start(rows, lanes, SimulatedPipeline.Style.ONE_BY_ONE, DEFAULTS, heartbeat);
  }

  private void start(
      int rows,
      int lanes,
      SimulatedPipeline.Style style,
      ConvergerSettings rules,
      boolean heartbeat) {
    keys = rows;
    pipeline = new SimulatedPipeline(random, lanes, style);
    pipeline.delayMillis = 300;
    IntStream.range(-3, rows).forEach(id -> pipeline.seed(row(id)));
    run = new PipelineRun(pipeline, random, rules, heartbeat);
    run.hidesUnseenChanges = true;
  }

  private Row row(int id) {
    return Row.of(Integer.toString(id), "small " + ++written, "large " + written);
  }

  private static Key key(int id) {
    return Key.of(Integer.toString(id));
  }

  private void update(int id, SimulatedPipeline.Fault fault) {
    pipeline.write(key(id), row(id), fault, run.job.now);
  }

  /** Four hundred writes a second. Negative keys are left alone. */
  private void load() {
    random.ints(WRITES_A_STEP, 0, keys).forEach(id -> update(id, SimulatedPipeline.Fault.NONE));
  }

  private void stall(Stream<SimulatedPipeline.Lane> lanes, long millis) {
    lanes.forEach(lane -> lane.stalledUntil = run.job.now + millis);
  }

  @Test
  void aLostAnAlteredAndAStrayWriteAreOvertakenWithinFifteenSeconds() {
    start(20_000, 64, false);
    assertThat(run.expectInSync(MINUTE)).isLessThan(4000);
    run.during(5000, this::load);

    update(-1, SimulatedPipeline.Fault.LOSES);
    update(-2, SimulatedPipeline.Fault.ALTERS);
    pipeline.strayWrite(key(-3), row(-3), run.job.now);
    run.until("all three were found", 15_000, this::load, () -> run.job.ledger.size() == 3);

    assertThat(run.job.ledger.values())
        .extracting(Finding::evidence)
        .containsOnly(Evidence.OVERTAKEN);
  }

  @ParameterizedTest
  @CsvSource({"1, false", "64, false", "1, true", "64, true"})
  void aStallListsItsKeysAndEndsInAQuickVerdict(int stalled, boolean heartbeat) {
    start(3000, 64, heartbeat);
    run.expectInSync(MINUTE);

    stall(pipeline.lanes.stream().limit(stalled), 5 * MINUTE);
    run.during(MINUTE + 10_000, this::load);
    run.during(3 * MINUTE, () -> {});
    assertThat(run.isLagging()).isTrue();
    assertThat(run.job.status.gauges().overdue().count()).isEqualTo(pipeline.differing().size());
    assertThat(run.job.status.gauges().overdue().oldest())
        .hasSize(10)
        .allMatch(
            key ->
                key.seconds() > 240 && pipeline.differing().contains(Key.of(key.key().get("id"))));

    run.until("it caught up", MINUTE, () -> {}, pipeline::isDrained);
    assertThat(run.expectInSync(MINUTE)).isLessThan(2000);
  }

  @Test
  void aLossInABurstIsFoundThoughNothingFollows() {
    start(10, 4, false);
    run.expectInSync(MINUTE);
    update(-1, SimulatedPipeline.Fault.LOSES);
    run.insert(2000);

    run.until("it was found", MINUTE + 10_000, () -> {}, () -> run.job.ledger.containsKey(key(-1)));
  }

  @Test
  void aBatchThatStallsHalfwayIsNoLoss() {
    start(10, 1, SimulatedPipeline.Style.BY_KIND, DEFAULTS, false);
    run.expectInSync(MINUTE);
    update(-1, SimulatedPipeline.Fault.NONE);
    run.insert(2000);
    run.until(
        "the inserts were applied", MINUTE, () -> {}, () -> !pipeline.lanes.get(0).parts.isEmpty());

    stall(pipeline.lanes.stream(), 4 * MINUTE);
    run.during(4 * MINUTE, () -> run.insert(1));
    run.expectInSync(MINUTE);
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 20_000})
  void everyDroppedDeleteIsFound(int rows) {
    start(rows, 8, false);
    run.expectInSync(MINUTE);
    pipeline.dropsDeletes = true;
    AtomicInteger deleted = new AtomicInteger();
    run.during(
        20_000,
        () -> {
          pipeline.write(
              key(deleted.getAndIncrement()), null, SimulatedPipeline.Fault.NONE, run.job.now);
          random.ints(3, 200, rows).forEach(id -> update(id, SimulatedPipeline.Fault.NONE));
        });
    assertThat(run.job.ledger).hasSizeGreaterThan(100);

    run.until(
        "the last were found", 3 * MINUTE, () -> {}, () -> run.job.ledger.size() == deleted.get());
  }

  /**
   * In a small table the other column shows which change has come. In a large one the timing does.
   */
  @ParameterizedTest
  @CsvSource({"1, 15", "100, 15", "200000, 80"})
  void aGarbledColumnIsFoundUnderSteadyWrites(int rows, int seconds) {
    start(rows, 8, false);
    run.expectInSync(MINUTE);
    run.during(5000, () -> {});
    pipeline.garbles = true;

    run.until(
        "it was found",
        seconds * 1000L,
        this::load,
        () -> run.job.status.verdict() == Verdict.DRIFTED);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100, 3000})
  void aLongBacklogFromBeforeTheWatchRaisesNothing(int rows) {
    start(rows, 4, true);
    IntStream.range(0, 1500).forEach(step -> load());
    update(-1, SimulatedPipeline.Fault.NONE);
    Stream.of(Side.values()).forEach(side -> run.job.loseSlot(side, 0));
    run.speed = WRITES_A_STEP / 4;

    run.during(MINUTE + 10_000, this::load);
    assertThat(run.isLagging()).isTrue();
    run.until("it caught up", 20 * MINUTE, () -> {}, pipeline::isDrained);
    run.expectInSync(3000);
  }

  @ParameterizedTest
  @CsvSource({"false, TIMEOUT, 130", "true, BARRIER, 10"})
  void aStrayWriteToAnIdleTableIsFoundAndALostOneIsOverdue(
      boolean heartbeat, Evidence evidence, int seconds) {
    start(10, 4, heartbeat);
    run.expectInSync(MINUTE);

    pipeline.strayWrite(key(1), row(1), run.job.now);
    run.until("it was found", seconds * 1000L, () -> {}, () -> run.job.ledger.containsKey(key(1)));
    assertThat(run.job.ledger.get(key(1)).evidence()).isEqualTo(evidence);

    pipeline.heal(run.job.now);
    update(2, SimulatedPipeline.Fault.LOSES);
    run.during(10 * MINUTE, () -> {});
    assertThat(run.isLagging()).isTrue();
  }

  /** One lane has carried two versions of each key before the watch began. */
  private SimulatedPipeline.Lane startAfterTwoVersions(int rows, boolean heartbeat) {
    start(rows, 1, heartbeat);
    IntStream.range(0, 2 * rows).forEach(i -> update(i % rows, SimulatedPipeline.Fault.NONE));
    SimulatedPipeline.Lane lane = pipeline.lanes.get(0);
    pipeline.deliver(lane, Integer.MAX_VALUE, run.job.now + pipeline.delayMillis);
    Stream.of(Side.values()).forEach(side -> run.job.loseSlot(side, 0));
    run.expectInSync(MINUTE);
    return lane;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aVersionThatIsNotKnownIsNoFindingWhileAnotherChangeIsHeldUp(boolean heartbeat) {
    SimulatedPipeline.Lane lane = startAfterTwoVersions(5, heartbeat);
    pipeline.replay(lane, 10, 0);
    pipeline.deliver(lane, 1, run.job.now);
    stall(Stream.of(lane), 4 * MINUTE);
    update(-1, SimulatedPipeline.Fault.NONE);

    run.during(3 * MINUTE, () -> {});
    assertThat(run.isLagging()).isTrue();
    run.expectInSync(2 * MINUTE);
  }

  @Test
  void aSlowReplayOfVersionsThatAreNotKnownRaisesNothing() {
    SimulatedPipeline.Lane lane = startAfterTwoVersions(200, false);
    pipeline.replay(lane, 400, 0);
    stall(Stream.of(lane), 10 * MINUTE);

    while (!lane.isDrained()) {
      pipeline.deliver(lane, 2, run.job.now);
      run.during(2000, () -> {});
    }
    run.expectInSync(MINUTE);
  }

  @Test
  void aRowThatChangesAndComesBackHoldsTheVerdictUntilBothHaveArrived() {
    start(5, 1, false);
    run.expectInSync(MINUTE);
    Row first = pipeline.source.rows.get(key(1));
    stall(pipeline.lanes.stream(), 30_000);
    update(1, SimulatedPipeline.Fault.NONE);
    pipeline.write(key(1), first, SimulatedPipeline.Fault.NONE, run.job.now);

    assertThat(run.expectInSync(MINUTE)).isBetween(29_000L, 33_000L);
  }

  @Test
  void aChangeFromBeforeTheWatchIsNotTakenForALaterOneThatWasAltered() {
    start(5, 1, false);
    update(1, SimulatedPipeline.Fault.NONE);
    Stream.of(Side.values()).forEach(side -> run.job.loseSlot(side, 0));
    stall(pipeline.lanes.stream(), 5 * MINUTE);
    run.during(1500, () -> {});
    update(1, SimulatedPipeline.Fault.NONE);
    run.during(500, () -> {});
    pipeline.deliver(pipeline.lanes.get(0), 1, run.job.now);

    run.during(4 * MINUTE, () -> {});
    assertThat(run.isLagging()).isTrue();
    run.expectInSync(2 * MINUTE);
  }

  @Test
  void aVerdictWaitsForWhatTheLastChangeDidToOtherRows() {
    start(5, 1, false);
    run.expectInSync(MINUTE);
    stall(pipeline.lanes.stream(), 3000);
    update(1, SimulatedPipeline.Fault.SPILLS);
    run.job.request = ++run.job.now;

    run.until(
        "it was found", 3 * MINUTE, () -> {}, () -> run.job.status.verdict() == Verdict.DRIFTED);
  }

  @Test
  void aReplayOfVersionsThatRowsHaveComeBackToOvertakesNothing() {
    start(1500, 1, false);
    run.expectInSync(MINUTE);
    List<Row> first = IntStream.range(0, keys).mapToObj(this::row).toList();
    Runnable writeFirst =
        () ->
            IntStream.range(0, keys)
                .forEach(
                    id ->
                        pipeline.write(
                            key(id), first.get(id), SimulatedPipeline.Fault.NONE, run.job.now));
    writeFirst.run();
    IntStream.range(0, keys).forEach(id -> update(id, SimulatedPipeline.Fault.NONE));
    run.expectInSync(MINUTE);

    stall(pipeline.lanes.stream(), 3 * MINUTE);
    update(-1, SimulatedPipeline.Fault.NONE);
    run.during(5000, () -> {});
    writeFirst.run();
    run.during(1000, () -> {});
    pipeline.replay(pipeline.lanes.get(0), 2 * keys, 0);
    pipeline.deliver(pipeline.lanes.get(0), keys, run.job.now);

    run.expectInSync(4 * MINUTE);
  }

  @Test
  void aStallThatOutgrowsTheDoubtsRaisesNothing() {
    start(
        500,
        4,
        SimulatedPipeline.Style.ONE_BY_ONE,
        new ConvergerSettings(
            Duration.ofSeconds(2),
            2,
            Duration.ofMinutes(1),
            64,
            100_000,
            Duration.ofHours(6),
            Duration.ofMinutes(1),
            true,
            4000,
            300,
            400,
            ConvergerSettings.CostPolicy.NONE),
        false);
    run.expectInSync(MINUTE);
    stall(pipeline.lanes.stream(), 10 * MINUTE);
    IntStream.range(0, 200).forEach(id -> update(id, SimulatedPipeline.Fault.NONE));
    run.during(5000, () -> {});
    IntStream.range(200, 401).forEach(id -> update(id, SimulatedPipeline.Fault.NONE));
    run.during(5000, () -> {});
    run.job.checkpoint();
    run.job.restart();

    run.during(5 * MINUTE, () -> {});
    assertThat(run.isLagging()).isTrue();
    run.expectInSync(10 * MINUTE);
  }

  @Test
  void aStallThatOutgrowsTheHistoryRaisesNothing() {
    start(3000, 4, false);
    run.job.historyBytes = 100_000;
    run.job.restart();
    run.expectInSync(MINUTE);
    stall(pipeline.lanes.stream(), 10_000);
    run.during(9000, this::load);
    run.speed = 100;
    run.during(1300, () -> {});
    stall(pipeline.lanes.stream(), 5 * MINUTE);

    run.during(4 * MINUTE, () -> {});
    assertThat(run.isLagging()).isTrue();
    run.expectInSync(2 * MINUTE);
  }
}
