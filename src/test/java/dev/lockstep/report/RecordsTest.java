package dev.lockstep.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OverdueKeys;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RecordsTest {
  private static Finding changed(String source, String target) {
    return new Finding(
        Finding.State.OPEN,
        "public.t",
        Collections.singletonMap("id", null),
        Finding.Type.CHANGED,
        Map.of("v", new Finding.Values(source, target)),
        false,
        Evidence.BARRIER,
        2,
        null);
  }

  @Test
  void whatTheLedgerStoresReadsBackWhole() {
    for (Finding finding :
        List.of(
            changed("\u00e9\n\"", null),
            changed("a", "b").withoutValues(),
            changed("a", "b").resolved())) {
      assertThat(JsonRecords.readFinding(JsonRecords.write(finding, "name"))).isEqualTo(finding);
    }
    List<TableStatus> tables =
        List.of(
            new TableStatus(
                "a",
                Verdict.DRIFTED,
                null,
                1,
                2,
                3,
                Instant.ofEpochMilli(4),
                Evidence.TIMEOUT,
                5,
                6,
                7,
                8,
                9,
                new TableGauges(
                    10,
                    11,
                    12,
                    new TableGauges.SweepEstimate(0.5, 13L),
                    14L,
                    new OverdueKeys(15, List.of(new OverdueKeys.Entry(Map.of("id", "1"), 16))))),
            TableStatus.unknown("b", Reason.STARTING, 0));
    for (WatchStatus status :
        List.of(
            new WatchStatus(tables, null),
            new WatchStatus(tables, Reason.Code.KAFKA_UNAVAILABLE.saying("no broker")),
            new WatchStatus(tables.subList(1, 2), null))) {
      assertThat(JsonRecords.readStatus(JsonRecords.write(status, "name"))).isEqualTo(status);
    }
  }

  @Test
  void aReasonHasACodeThatTheDocsList() throws IOException {
    String written =
        JsonRecords.write(new WatchStatus(List.of(), Reason.Code.NOT_RUNNING.saying("gone")), null);
    assertThat(written).contains("\"reason\":\"gone\",\"reason_code\":\"not-running\"");
    assertThat(
            Stream.of(
                written.replace(",\"reason_code\":\"not-running\"", ""),
                written.replace("not-running", "newer")))
        .allMatch(
            record ->
                Reason.Code.OTHER.saying("gone").equals(JsonRecords.readStatus(record).reason()));
    assertThat(Files.readString(Path.of("docs/records.md")))
        .contains(
            Stream.of(Reason.Code.values())
                .map(code -> "`" + EnumSpelling.of(code) + "`")
                .toList());
  }

  @Test
  void textTellsNullFromItsNameAndCannotDriveATerminal() {
    assertThat(TextRecords.write(changed("NULL", null)))
        .isEqualTo("changed   public.t  id=NULL  v: 'NULL' -> NULL");
    assertThat(TextRecords.write(changed("", "\033[2J\nequal")))
        .endsWith("v: '' -> '\\u001b[2J\\nequal'");
  }

  @Test
  void longValuesAreShownWhereTheyPart() {
    String same = "x".repeat(500);
    assertThat(TextRecords.write(changed(same + "A" + same, same + "B" + same)))
        .containsPattern("\\.\\.\\.'x+Ax+'\\.\\.\\. -> \\.\\.\\.'x+Bx+'\\.\\.\\.$")
        .hasSizeLessThan(200);
  }
}
