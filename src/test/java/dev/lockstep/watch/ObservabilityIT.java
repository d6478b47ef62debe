package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.RecordingMetricReporter;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What an operator sees of a watch, in its log and in Flink's metrics. */
@Tag("watch")
class ObservabilityIT {
  @RegisterExtension final Watching watch = new Watching();

  @Test
  void flinksMetricsAndTheLogShowWhatItDoes() throws IOException {
    watch.replicatedTable();
    watch.start(
        watch.flinkConf(
            "rest.bind-port: 0",
            "rest.bind-port: 0\nmetrics.reporter.test.factory.class: "
                + RecordingMetricReporter.class.getName()));
    watch.expectInSync();
    watch.db.source("UPDATE t SET n = 1 WHERE id < 4");
    watch.db.target("DELETE FROM t WHERE id = 7");
    watch.expect("missing t 7");
    assertThat(
            Stream.of("changes", "openFindings", "keysInDoubt", "sweptRows")
                .map(name -> RecordingMetricReporter.read("public.t", name)))
        .containsExactly(3L, 1L, 0L, 100L);
    assertThat(RecordingMetricReporter.read("public.t", "roundReads")).isPositive();
    watch.awaitCheckpoint();
    watch.stop();

    watch.launch();
    watch.expect("missing t 7");
    watch.db.source("TRUNCATE t");
    watch.expectInSync();
    assertThat(Files.readAllLines(Path.of(watch.config().state().log() + ".0")))
        .satisfiesOnlyOnce(
            line ->
                assertThat(line)
                    .contains("INFO", "public.t: restored from a checkpoint", "1 open findings"))
        .satisfiesOnlyOnce(
            line -> assertThat(line).endsWith("public.t: its barrier is subscription copy"))
        .anyMatch(line -> line.endsWith("public.t is drifted"))
        .anyMatch(line -> line.contains("public.t: it must be swept again: "))
        .anyMatch(line -> line.contains("public.t: a sweep begins: "))
        .anyMatch(line -> line.contains("public.t: the sweep has ended, after 0 rows"))
        .anyMatch(line -> line.endsWith("public.t is in-sync"))
        .noneMatch(line -> line.contains("INFO org.apache"));
  }
}
