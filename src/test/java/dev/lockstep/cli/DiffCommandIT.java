package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Side;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("postgres")
class DiffCommandIT {
  @RegisterExtension final Databases db = new Databases();
  @TempDir Path folder;

  @BeforeEach
  void createOrders() {
    db.both(
        "CREATE TABLE orders (id bigint PRIMARY KEY, amount numeric(12, 2), paid boolean, data"
            + " bytea)",
        "INSERT INTO orders SELECT n, 10, true, '\\x00ff' FROM generate_series(1, 1000) n");
  }

  private Ran diff(String table, String... options) {
    return Ran.lockstep(
        Stream.concat(
                Stream.of("diff", db.url(Side.SOURCE), table, db.url(Side.TARGET), table),
                Stream.of(options))
            .toArray());
  }

  @Test
  void equalTablesExitWithZeroAndSayNothingElse() {
    Ran diff = diff("ORDERS");
    assertThat(diff.exit()).isZero();
    assertThat(diff.err())
        .isEqualTo(
            "public.orders: 1,000 source rows, 1,000 target rows; 0 missing, 0 extra, 0 changed"
                + " (native fingerprint)\n"
                + "equal\n");
    assertThat(diff.out()).isEmpty();
  }

  @Test
  void differencesInBothFormats() {
    db.target("UPDATE orders SET amount = 11 WHERE id = 42", "DELETE FROM orders WHERE id = 43");
    Launch json =
        Launch.start(
            folder,
            Map.of("TZ", "Pacific/Chatham"),
            "diff",
            db.url(Side.SOURCE),
            "public.orders",
            db.url(Side.TARGET).replace("postgresql:", "postgresql+psycopg2:"),
            "orders",
            "--format",
            "jsonl",
            "--fingerprint",
            "streamed");
    assertThat(json.exit()).isEqualTo(1);
    assertThat(json.out())
        .isEqualTo(
            """
            {"v":1,"type":"finding","state":"open","table":"public.orders","key":{"id":"42"},"kind":"changed","columns":{"amount":{"source":"10.00","target":"11.00"}}}
            {"v":1,"type":"finding","state":"open","table":"public.orders","key":{"id":"43"},"kind":"missing","columns":{"amount":{"source":"10.00","target":null},"paid":{"source":"true","target":null},"data":{"source":"\\\\x00ff","target":null}}}
            {"v":1,"type":"summary","verdict":"different","source_rows":1000,"target_rows":999,"missing":1,"extra":0,"changed":1,"not_compared":[],\
            "tables":[{"table":"public.orders","fingerprint":"streamed","source_rows":1000,"target_rows":999,"missing":1,"extra":0,"changed":1}]}
            """);
    assertThat(diff("orders", "--format", "text").out())
        .startsWith(
            "changed   public.orders  id=42  amount: 10.00 -> 11.00\n"
                + "missing   public.orders  id=43  ")
        .endsWith("\ndifferent\n");
  }

  @Test
  void aLimitSaysWhatWasNotCovered() {
    db.target("UPDATE orders SET amount = 0");
    Ran diff = diff("orders", "--limit", "3", "--format", "jsonl");
    assertThat(diff.exit()).isEqualTo(1);
    assertThat(diff.records()).hasSize(4);
    assertThat(diff.records().get(3).path("not_compared").toString())
        .contains("--limit was reached");
  }

  @Test
  void aColumnThatTheTargetLacksIsAFindingUnlessIgnored() {
    db.target(
        "ALTER TABLE orders DROP COLUMN paid", "ALTER TABLE orders ADD COLUMN synced_at date");
    Ran diff = diff("orders", "--format", "text");
    assertThat(diff.exit()).isEqualTo(1);
    assertThat(diff.out()).startsWith("schema    public.orders  the target lacks paid (boolean)\n");
    assertThat(diff.err()).contains("synced_at is only in the target");
    assertThat(diff("orders", "--ignore", "paid").exit()).isZero();
  }

  @Test
  void twoTablesOfOneDatabaseNeedOneUrl() {
    db.source("CREATE VIEW \"B\u00fccher\" AS SELECT * FROM orders WHERE id > 1");
    Launch diff =
        Launch.run(
            folder,
            "diff",
            db.url(Side.SOURCE),
            "orders",
            "B\u00fccher",
            "-k",
            "id",
            "--format",
            "text");
    assertThat(diff.out())
        .contains("missing   public.orders  id=1 ", "1 missing, 0 extra, 0 changed");
  }

  @Test
  void aSkippedTableMakesAConfigIncompleteUnlessAnotherDiffers() throws IOException {
    db.source("CREATE TABLE lonely (id int)");
    Path config =
        Files.writeString(
            folder.resolve("shop.yaml"),
            "name: shop\nsource: %s\ntarget: %s\ntables: [orders, lonely]\n"
                .formatted(db.url(Side.SOURCE), db.url(Side.TARGET)));
    Ran diff = Ran.lockstep("diff", config);
    assertThat(diff.exit()).isEqualTo(2);
    assertThat(diff.out())
        .contains("not compared: the target has no table public.lonely")
        .endsWith("incomplete\n");
    db.target("DELETE FROM orders WHERE id = 1");
    assertThat(Ran.lockstep("diff", config).exit()).isEqualTo(1);
  }

  @Test
  void aQueryThatFailsHalfwayIsNeverEqual() {
    db.both("CREATE VIEW broken AS SELECT id, 1 / (id - 500) AS n FROM orders");
    Ran diff = diff("broken", "--format", "jsonl");
    assertThat(diff.exit()).isEqualTo(2);
    assertThat(diff.records().get(0).path("verdict").asText()).isEqualTo("incomplete");
    assertThat(diff.err()).contains("division by zero").doesNotContain("\tat ");
  }

  @Test
  void misuseExitsWithTwoAndRepeatsNoPassword() {
    String url = db.url(Side.SOURCE).replace("postgres@", "postgres:hunter2@");
    for (List<String> arguments :
        List.of(
            List.of("diff", url),
            List.of("diff", url, url, "t"),
            List.of("diff", url, "a", url, "b", url),
            List.of("status", url),
            List.of("diff", url, "orders", "app:hunter2@127.0.0.1/shop"),
            List.of("diff", url, "orders", "orders", "-k", "nope"),
            List.of(url),
            List.<String>of())) {
      Launch misuse = Launch.run(folder, arguments.toArray());
      assertThat(misuse.exit()).as("%s", arguments).isEqualTo(2);
      assertThat(misuse.toString()).contains("error: ").doesNotContain("hunter2");
    }
  }

  @Test
  void aTerminalShowsProgressWithTheTimeLeft() {
    db.both("CREATE VIEW slow AS SELECT id, pg_sleep(0.001)::text AS pause FROM orders");
    Ran plain = diff("slow", "-k", "id", "--format", "text");
    Launch terminal =
        Launch.start(
            folder,
            Map.of("JAVA_OPTS", "-Dlockstep.terminal=true"),
            "diff",
            db.url(Side.SOURCE),
            "slow",
            db.url(Side.TARGET),
            "slow",
            "-k",
            "id",
            "--format",
            "text");
    assertThat(terminal.exit()).isZero();
    assertThat(terminal.err())
        .containsPattern("public.slow +\\d+% \\[.*] .*\\(\\d:\\d\\d:\\d\\d / ")
        .endsWith("\r\033[K");
    assertThat(plain.err()).isEmpty();
  }
}
