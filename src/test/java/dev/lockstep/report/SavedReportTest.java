package dev.lockstep.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.result.DiffReport;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.testing.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The file was saved by a release. It must open whole in every later one, so never edit it. */
class SavedReportTest {
  private static final Path VERSION_1 = Path.of("src/test/resources/summary-v1.json");

  @Test
  void versionOneOpensWhole() throws IOException {
    DiffReport report = SavedReport.read(VERSION_1);
    assertThat(Launch.json(SavedReport.write(report).toString()))
        .isEqualTo(Launch.json(Files.readString(VERSION_1)));
    assertThat(report.tables().get(0).rows())
        .isEqualTo(new TableReport.Rows(5, 4, 2, 1, 2, 1, 0, 0));
    assertThat(
            ReportFormat.VERBOSE.render(
                report, new ReportOptions(false, ReportOptions.Order.TABLE), null))
        .contains(
            "3 of 5 rows differ",
            "the target is 2 hours ahead",
            "7,200,000,000 µs",
            "Duplicate keys");
  }
}
