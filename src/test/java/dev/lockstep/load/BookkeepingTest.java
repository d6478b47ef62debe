package dev.lockstep.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.spi.BillingBudget;
import dev.lockstep.spi.Checksum;
import dev.lockstep.watch.ledger.DailyBillingBudget;
import dev.lockstep.watch.ledger.LoadLedger;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules that need a day, or a great many ranges, to show. */
class BookkeepingTest {
  private static final long DAY = Duration.ofDays(1).toMillis();

  @TempDir Path folder;
  private long now = 1_800_000_000_000L;
  private final LoadClock time =
      new LoadClock() {
        @Override
        public long now() {
          return now;
        }

        @Override
        public void sleep(long millis) {
          now += millis;
        }
      };

  private LoadLedger ledger() {
    return new LoadLedger(folder.resolve("bigquery.db"));
  }

  private static LoadRange loaded(int number) {
    return new LoadRange(
        number,
        new KeyRange(number == 1 ? null : Key.of("" + (number - 1)), Key.of("" + number)),
        1,
        new Checksum(1, number),
        number,
        number % 3,
        null,
        "job" + number,
        null);
  }

  @Test
  void noDayHasMoreJobsThanTheQuotaHoweverFastTheyAreAskedFor() {
    ledger().begin("t", new LoadLog.Takeover("owner", "source", "number", true, null), List.of());
    long began = now;
    int jobs = 0;
    for (; now - began <= DAY; jobs++) {
      new LoadJobQuota(ledger(), "t", time).take();
    }
    assertThat(jobs).isBetween(1300, 1500);
    assertThat(new LoadJobQuota(ledger(), "t", time).spare()).isZero();
    now += 10 * DAY;
    assertThat(new LoadJobQuota(ledger(), "t", time).spare()).isEqualTo(200);
  }

  @Test
  void manyRangesAreJoinedWithoutAGapAndAPendingOneIsLeft() {
    LoadRange pending = loaded(300).ordered(new LoadRange.Order(LoadRange.Step.FILL, "job"), 9);
    List<LoadRange> joined =
        RangePlanner.joined(
            IntStream.rangeClosed(1, 600)
                .mapToObj(number -> number == 300 ? pending : loaded(number))
                .toList());
    assertThat(joined).hasSizeLessThan(256).contains(pending);
    assertThat(joined.stream().map(LoadRange::keys))
        .isEqualTo(
            new KeyRange(null, Key.of("600"))
                .splitAt(joined.stream().limit(joined.size() - 1).map(LoadRange::upper).toList()));
    assertThat(joined.stream().map(LoadRange::seen).reduce(Checksum::plus))
        .hasValue(new Checksum(600, 600 * 601 / 2));
    assertThat(joined.get(joined.size() - 1).number()).isEqualTo(600);
  }

  @Test
  void aBudgetCountsWhatWasBilledInTheLastDay() {
    BillingBudget budget = new DailyBillingBudget(ledger(), 100, time::now);
    assertThat(budget.reserve(90)).isEqualTo(100);
    now += DAY / 2;
    budget.settle(90, 30);
    assertThat(budget.reserve(70)).isEqualTo(70);
    assertThatThrownBy(() -> budget.reserve(1)).hasMessageContaining("billing.bytes-per-day");
    now += DAY / 2 + 120_000;
    assertThat(budget.reserve(0)).isEqualTo(30);
  }

  @Test
  void aLedgerOfFormatOneOpensAndALaterOneIsRefused() throws SQLException {
    try (Connection file =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("bigquery.db"));
        java.sql.Statement sql = file.createStatement()) {
      sql.executeUpdate(
          """
                  CREATE TABLE tables (name TEXT PRIMARY KEY, owner TEXT, source TEXT, key_order TEXT, bounded BOOLEAN,
          migbq_mark TEXT, jobs_paid_until BIGINT NOT NULL DEFAULT 0);
                  CREATE TABLE ranges (name TEXT, number INTEGER, lower TEXT, upper TEXT, row_count BIGINT, key_sum BIGINT, checked_at BIGINT,
                    attempt INTEGER, pending_step TEXT, pending_job_id TEXT, job_id TEXT, error TEXT, PRIMARY KEY (name, number));
                  INSERT INTO tables VALUES ('p.d.t', 'abc', 'public.t by (a, b)', 'number', 1, '7', 0);
                  INSERT INTO ranges VALUES ('p.d.t', 1, NULL, '["1","x"]', 5, -9, 100, 2, 'fill', 'second', 'first', 'why');
                  PRAGMA user_version = 1\
          """);
      assertThat(ledger().takeover("p.d.t"))
          .hasValue(new LoadLog.Takeover("abc", "public.t by (a, b)", "number", true, "7"));
      assertThat(ledger().ranges("p.d.t"))
          .containsExactly(
              new LoadRange(
                  1,
                  new KeyRange(null, Key.of("1", "x")),
                  5,
                  new Checksum(5, -9),
                  100,
                  2,
                  new LoadRange.Order(LoadRange.Step.FILL, "second"),
                  "first",
                  "why"));
      sql.executeUpdate("PRAGMA user_version = 2");
      assertThatThrownBy(() -> ledger().ranges("p.d.t")).hasMessageContaining("has format 2");
    }
  }

  @Test
  void theTablesOfAProjectShareItsQuota() {
    List<String> tables =
        IntStream.range(0, 20).mapToObj(i -> "example.com:p.d" + i + ".t").toList();
    LoadLog.Takeover takeover = new LoadLog.Takeover("owner", "source", "number", true, null);
    tables.forEach(table -> ledger().begin(table, takeover, List.of()));
    ledger().begin("example.com:q.d.t", takeover, List.of());
    long began = now;
    int atOnce = 0;
    for (; now == began; atOnce++) {
      new LoadJobQuota(ledger(), tables.get(atOnce % tables.size()), time).take();
    }
    assertThat(new LoadJobQuota(ledger(), tables.get(0), time).spare()).isZero();
    assertThat(new LoadJobQuota(ledger(), "example.com:q.d.t", time).spare()).isEqualTo(200);
    long paced = now;
    tables.forEach(table -> new LoadJobQuota(ledger(), table, time).take());
    assertThat(atOnce + tables.size() * DAY / (now - paced)).isBetween(80_000L, 100_000L);
  }
}
