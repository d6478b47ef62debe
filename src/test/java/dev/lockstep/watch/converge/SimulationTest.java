package dev.lockstep.watch.converge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the real protocol against a naive oracle. {@code -Dseeds=N} runs more. */
class SimulationTest {
  private static final int SEEDS = Integer.getInteger("seeds", 3000);

  /** A third of the seeds merge two or three shards. */
  private static Simulation run(long seed, boolean faulty) {
    Simulation simulation =
        new Simulation(seed, seed % 3 > 0 ? 1 : 2 + (int) (seed / 3 % 2), faulty);
    try {
      simulation.run();
      return simulation;
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError("seed " + seed + " failed: " + failure.getMessage(), failure);
    }
  }

  @Test
  void lagStallsReplaysAndRestartsRaiseNoFinding() {
    assertThat(
            LongStream.range(0, SEEDS)
                .parallel()
                .map(seed -> run(seed, false).job.kafka.size())
                .sum())
        .isZero();
  }

  @Test
  void everyFaultIsFoundAndResolved() {
    long withFindings =
        LongStream.range(0, SEEDS)
            .parallel()
            .filter(seed -> !run(seed, true).job.kafka.isEmpty())
            .count();
    assertThat(withFindings).isGreaterThan(SEEDS / 2);
  }

  @Test
  void theOracleNoticesACatalogThatHidesARewrite() {
    List<String> failures = new ArrayList<>();
    for (long seed = 0; seed < 300; seed++) {
      Simulation simulation = new Simulation(seed, 1, true);
      simulation.job.lyingCatalog = true;
      Stream.ofNullable(catchThrowable(simulation::run))
          .forEach(failure -> failures.add(failure.getMessage()));
    }
    assertThat(failures).anyMatch(message -> message.startsWith("missed"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void theOracleNoticesABarrierThatPassesEarly(int servers) {
    assertThatThrownBy(
            () ->
                LongStream.range(0, 100)
                    .forEach(
                        seed -> {
                          Simulation simulation = new Simulation(seed, servers, false);
                          simulation.job.lyingBarrier = true;
                          simulation.run();
                        }))
        .hasMessageStartingWith("false alarm");
  }
}
