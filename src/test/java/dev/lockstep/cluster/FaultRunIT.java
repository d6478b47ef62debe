package dev.lockstep.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("cluster")
@Tag("heavy")
class FaultRunIT {
  @Test
  void everyFaultOnceLosesNothingAndAddsNothing() throws Exception {
    try (FaultRun run = new FaultRun(Long.getLong("seed", 1))) {
      assertThat(run.run(Duration.ZERO)).contains("7 faults", "14 differences");
    }
  }
}
