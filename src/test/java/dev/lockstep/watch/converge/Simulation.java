package dev.lockstep.watch.converge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Key;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/** One seeded run: a storm of lag, stalls, replays, restarts and faults, and then calm. */
final class Simulation {
  private static final int STEP_MILLIS = 100;
  private static final int STORM_STEPS = 300;
  private static final int MAX_CALM_STEPS = 3000;

  final SimulatedReplication world;
  final SimulatedJob job;
  private final SplittableRandom random;
  private final boolean faulty;
  private final int maxOpen;

  /**
   * For each of the source's servers, until when its replication, its stream and the target's are
   * stalled.
   */
  private final long[][] stalledUntil;

  Simulation(long seed, int servers, boolean faulty) {
    this.stalledUntil = new long[servers][3];
    this.random = new SplittableRandom(seed);
    this.faulty = faulty;
    this.maxOpen = random.nextInt(5) == 0 ? 2 : 100;
    Set<Side> streamed =
        switch (random.nextInt(8)) {
          case 0 -> Set.of(Side.SOURCE);
          case 1 -> Set.of(Side.TARGET);
          case 2 -> Set.of();
          default -> Set.of(Side.SOURCE, Side.TARGET);
        };
    ConvergerSettings rules =
        new ConvergerSettings(
            Duration.ofMillis(random.nextInt(1000)),
            1 + random.nextInt(2),
            Duration.ofSeconds(5),
            1,
            maxOpen,
            Duration.ofSeconds(random.nextBoolean() ? 8 : 100_000),
            Duration.ofSeconds(5),
            true,
            1 + random.nextInt(6),
            random.nextInt(5) == 0 ? 3 : 100,
            random.nextInt(10) == 0 ? 5 : 100,
            new ConvergerSettings.CostPolicy(
                Duration.ofMillis(seed % 4 == 0 ? 3000 : 0),
                Duration.ofMillis(seed % 4 == 0 ? 6000 : 0),
                false));
    if (rules.flood() < SimulatedReplication.KEYS.size()) {
      // As in real use, a sweep alone cannot fill the queue to the flood mark.
      rules =
          new ConvergerSettings(
              rules.grace(),
              rules.confirm(),
              rules.maxLag(),
              1,
              maxOpen,
              rules.sweepEvery(),
              rules.unstreamedEvery(),
              true,
              rules.batch(),
              3,
              5,
              rules.costPolicy());
    }
    this.world = new SimulatedReplication(random, servers, faulty && random.nextBoolean());
    this.job =
        new SimulatedJob(
            world,
            random,
            rules,
            streamed,
            seed % 8 == 0 ? Set.of(Side.SOURCE) : Set.of(),
            switch ((int) (seed % 7)) {
              case 3 ->
                  servers > 1 && !faulty && streamed.size() == 2
                      ? SimulatedStore.BarrierKind.NONE
                      : SimulatedStore.BarrierKind.ENGINE;
              case 4 ->
                  streamed.contains(Side.SOURCE) && servers == 1
                      ? SimulatedStore.BarrierKind.PIPELINE
                      : SimulatedStore.BarrierKind.ENGINE;
              case 5 -> SimulatedStore.BarrierKind.ORDERED_HEARTBEAT;
              case 6 -> SimulatedStore.BarrierKind.MAX_DELAY;
              default -> SimulatedStore.BarrierKind.ENGINE;
            });
  }

  void run() {
    job.meanwhile = this::betweenQueries;
    for (int step = 0; step < STORM_STEPS; step++) {
      storm();
      step();
    }
    job.meanwhile = () -> {};
    expectTheTruth();
    SimulatedReplication.KEYS.forEach(key -> world.heal(key, job.now));
    expectTheTruth();
    assertThat(job.status.verdict()).isEqualTo(Verdict.IN_SYNC);
  }

  private void betweenQueries() {
    if (chance(12)) {
      world.transact(job.now);
    }
    int server = world.anyServer();
    if (chance(4) && !isReplicationStalled(server)) {
      world.replicate(server, false, job.now);
    }
    if (chance(1500)) {
      world.rewriteTarget(faulty, job.now);
    } else if (faulty && chance(500)) {
      world.strayWrite(job.now);
    }
  }

  /** With max-delay, the user has promised that replication takes no longer. */
  private boolean isReplicationStalled(int server) {
    return job.now < stalledUntil[server][0]
        && (job.barrierKind != SimulatedStore.BarrierKind.MAX_DELAY || job.now % 6000 < 2000);
  }

  private void storm() {
    if (chance(2)) {
      world.transact(job.now);
    }
    if (chance(60)) {
      stalledUntil[world.anyServer()][random.nextInt(3)] = job.now + random.nextInt(7000);
    }
    Side side = random.nextBoolean() ? Side.SOURCE : Side.TARGET;
    int server = side == Side.SOURCE ? world.anyServer() : 0;
    switch (random.nextInt(600)) {
      case 0, 1, 2 -> job.restart();
      case 3, 4, 5, 6 -> job.reconnect(side, server);
      case 7 -> job.loseSlot(side, server);
      case 8, 9 -> job.block();
      case 10, 11, 12, 13, 14, 15 -> job.request = job.now;
      default -> {}
    }
    if (faulty && chance(70)) {
      world.strayWrite(job.now);
    } else if (faulty && chance(70)) {
      world.replicate(world.anyServer(), true, job.now);
    } else if (faulty && stalledUntil.length > 1 && chance(40)) {
      world.duplicate(job.now);
    } else if (faulty && chance(25)) {
      world.heal(world.anyKey(), job.now);
    }
  }

  private void step() {
    job.now += STEP_MILLIS;
    for (int server = 0; server < stalledUntil.length; server++) {
      for (int left = isReplicationStalled(server) ? 0 : random.nextInt(10); left > 0; left--) {
        world.replicate(server, false, job.now);
      }
    }
    job.work();
    for (int server = 0; server < stalledUntil.length; server++) {
      if (job.now >= stalledUntil[server][1]) {
        job.stream(Side.SOURCE, server, random.nextInt(16));
      }
    }
    if (job.now >= stalledUntil[0][2]) {
      job.stream(Side.TARGET, 0, random.nextInt(16));
    }
    if (chance(3)) {
      job.tick();
    }
    if (chance(10)) {
      job.checkpoint();
    }
  }

  /** Asks for a cutover's verdict, and holds it, the ledger and Kafka to a naive diff. */
  private void expectTheTruth() {
    long request = job.now + 1;
    job.request = request;
    int steps = 0;
    do {
      step();
      assertThat(++steps).as("steps to a verdict").isLessThan(MAX_CALM_STEPS);
      if (job.status.request() >= request && job.status.verdict() == Verdict.DRIFTED) {
        assertThat(world.differing()).as("what an early answer rests on").isNotEmpty();
      }
    } while (job.status.request() < request
        || job.status.verdict() == Verdict.UNKNOWN
        || job.status.asOf() == null);
    job.checkpoint();

    Set<Key> differing = world.differing();
    if (job.status.unlisted() == 0) {
      assertThat(job.ledger.keySet()).isEqualTo(differing);
    } else {
      assertThat(differing).containsAll(job.ledger.keySet());
    }
    assertThat(job.status.verdict())
        .isEqualTo(differing.isEmpty() ? Verdict.IN_SYNC : Verdict.DRIFTED);
    assertThat(job.status.open()).isEqualTo(job.ledger.size()).isLessThanOrEqualTo(maxOpen);
    assertThat(compactedKafka()).isEqualTo(job.ledger);
  }

  private Map<Key, Finding> compactedKafka() {
    Map<Key, Finding> open = new HashMap<>();
    job.kafka.stream()
        .filter(Finding.class::isInstance)
        .map(Finding.class::cast)
        .forEach(
            finding -> {
              if (finding.state() == Finding.State.OPEN) {
                assertThat(open.put(SimulatedJob.keyOf(finding), finding))
                    .as("a duplicate")
                    .isNotEqualTo(finding);
              } else {
                assertThat(open.remove(SimulatedJob.keyOf(finding)))
                    .as("what was resolved")
                    .isNotNull();
              }
            });
    return open;
  }

  private boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }
}
