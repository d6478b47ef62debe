package dev.lockstep.watch.converge;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.Verdict;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the real protocol behind pipelines that have no barrier. {@code -Dseeds=N} runs more. */
class PipelineSimulationTest {
  private static final int SEEDS = Integer.getInteger("seeds", 500);

  /** Every other seed plants faults. */
  private static PipelineSimulation run(long seed) {
    PipelineSimulation simulation = new PipelineSimulation(seed, seed % 2 == 1);
    try {
      simulation.run();
      return simulation;
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError("seed " + seed + " failed: " + failure.getMessage(), failure);
    }
  }

  /** These have once gone wrong, and lie beyond the usual run. */
  @ParameterizedTest
  @ValueSource(longs = {1850, 1904, 4327, 6263})
  void rareRunsHold(long seed) {
    assertThat(run(seed).run.job.status.verdict()).isEqualTo(Verdict.IN_SYNC);
  }

  @Test
  void onlyFaultsAreFoundAndNoneIsMissed() {
    Map<Evidence, Long> runs =
        LongStream.range(0, SEEDS)
            .parallel()
            .boxed()
            .flatMap(
                seed ->
                    run(seed).run.job.kafka.stream()
                        .map(Finding.class::cast)
                        .filter(finding -> finding.state() == Finding.State.OPEN)
                        .map(Finding::evidence)
                        .distinct())
            .collect(groupingBy(evidence -> evidence, counting()));

    assertThat(runs.get(Evidence.OVERTAKEN)).isGreaterThan(SEEDS / 4);
    assertThat(runs.get(Evidence.TIMEOUT)).isGreaterThan(SEEDS / 100);
    assertThat(runs.get(Evidence.BARRIER)).isGreaterThan(SEEDS / 500);
  }
}
