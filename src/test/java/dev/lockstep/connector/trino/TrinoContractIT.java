package dev.lockstep.connector.trino;

import dev.lockstep.contract.Sample;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

@Tag("trino")
class TrinoContractIT extends TrinoContract {
  @BeforeAll
  static void startTrino() throws IOException {
    startServer("trino");
  }

  @Override
  protected List<Sample> samples() {
    return Stream.concat(
            super.samples().stream(),
            Stream.of(
                Sample.of("timestamp(0)", "2026-01-31 12:00:00", "2026-01-31 12:00:10"),
                Sample.of(
                    "timestamp(6) with time zone",
                    "2026-01-31 12:00:00 UTC",
                    "2026-01-31 12:00:00.000001 UTC"),
                Sample.of(
                    "timestamp(12)", "2026-01-31 12:00:00", "2026-01-31 12:00:00.000000000001")))
        .toList();
  }
}
