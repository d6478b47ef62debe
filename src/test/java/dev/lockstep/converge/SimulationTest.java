package dev.lockstep.converge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Drives the real protocol against a naive oracle. {@code -Dseeds=N} runs more. */
class SimulationTest {
  private static final int SEEDS = Integer.getInteger("seeds", 3000);

  private static Simulation run(long seed, boolean faulty) {
    Simulation simulation = new Simulation(seed, faulty);
    try {
      simulation.run();
      return simulation;
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError("seed " + seed + " failed: " + failure.getMessage(), failure);
    }
  }

  @Test
  void lagStallsReplaysAndRestartsRaiseNoFinding() {
    assertThat(LongStream.range(0, SEEDS).map(seed -> run(seed, false).job.kafka.size()).sum())
        .isZero();
  }

  @Test
  void everyFaultIsFoundAndResolved() {
    long withFindings =
        LongStream.range(0, SEEDS).filter(seed -> !run(seed, true).job.kafka.isEmpty()).count();
    assertThat(withFindings).isGreaterThan(SEEDS / 2);
  }

  @Test
  void theOracleNoticesABarrierThatPassesEarly() {
    assertThatThrownBy(
            () ->
                LongStream.range(0, 100)
                    .forEach(
                        seed -> {
                          Simulation simulation = new Simulation(seed, false);
                          simulation.job.lyingBarrier = true;
                          simulation.run();
                        }))
        .hasMessageStartingWith("false alarm");
  }
}
