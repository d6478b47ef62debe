package dev.lockstep.watch.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
  @TempDir Path folder;

  private Path file() {
    return folder.resolve("odd ?#% name.db");
  }

  private void write(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(Ledger.inFile(file()).url());
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.execute();
    }
  }

  @Test
  void aStatusThatHasGoneStaleIsUnknown() throws SQLException {
    try (Ledger ledger = Ledger.open(Ledger.inFile(file()), "a")) {
      ledger.write(
          LedgerEntry.of(
              new WatchStatus(
                  List.of(
                      new TableStatus(
                          "t",
                          Verdict.IN_SYNC,
                          null,
                          0,
                          0,
                          0,
                          Instant.EPOCH,
                          Evidence.BARRIER,
                          1,
                          0,
                          0,
                          0,
                          0,
                          TableGauges.NONE)),
                  null),
              "a",
              1000));
      assertThat(ledger.status(2000).verdict()).isEqualTo(Verdict.IN_SYNC);
      assertThat(ledger.status(20_000).verdict()).isEqualTo(Verdict.UNKNOWN);
    }
    assertThat(file()).isNotEmptyFile();
  }

  @Test
  void requestsRiseEvenIfTheClockDoesNot() {
    try (Ledger ledger = Ledger.open(Ledger.inFile(file()), "a")) {
      assertThat(List.of(ledger.request(100), ledger.request(50), ledger.newestRequest()))
          .containsExactly(100L, 101L, 101L);
    }
  }

  @Test
  void refusesAnotherWatchsLedgerAndANewerFormat() throws SQLException {
    Ledger.open(Ledger.inFile(file()), "a").close();
    assertThatThrownBy(() -> Ledger.open(Ledger.inFile(file()), "b"))
        .hasMessageContaining("holds the state of the watch 'a'");
    write("UPDATE watch SET format = 3");
    assertThatThrownBy(() -> Ledger.open(Ledger.inFile(file()), "a"))
        .hasMessageContaining("Use a newer Lockstep");
  }
}
