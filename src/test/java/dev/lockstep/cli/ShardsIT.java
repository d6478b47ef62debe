package dev.lockstep.cli;

import static dev.lockstep.cli.TransformsIT.findings;
import static dev.lockstep.cli.TransformsIT.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.FormatMethod;
import dev.lockstep.api.Diff;
import dev.lockstep.api.Run;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shards that are merged into one table, and one table that is split. */
@Tag("postgres")
@Tag("mysql")
class ShardsIT {
  private static final String COLUMNS = "id int PRIMARY KEY, n int";

  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  private static Stream<String> rows(IntStream ids) {
    return ids.mapToObj(id -> id + ", " + id);
  }

  @FormatMethod
  private Path config(String text, Object... values) throws IOException {
    return Files.writeString(folder.resolve("c.yaml"), "name: c\n" + text.formatted(values));
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4"})
  void theUnionOfSeveralServersIsComparedAndRepaired(Engine engine) {
    Scratch one = scratches.on(engine);
    Scratch two = scratches.on(engine);
    Scratch target = scratches.on(Engine.POSTGRES);
    one.fill("t", COLUMNS, rows(IntStream.rangeClosed(1, 2000).filter(id -> id % 2 == 1)));
    two.fill("t", COLUMNS, rows(IntStream.rangeClosed(1, 2000).filter(id -> id % 2 == 0)));
    target.fill("t", COLUMNS, rows(IntStream.rangeClosed(1, 2000)));
    Object[] shard = {"--shard", two.url(), "--format", "jsonl"};
    assertThat(
            Ran.between("diff", one, target, shard)
                .exits(0)
                .records()
                .get(0)
                .path("source_rows")
                .asInt())
        .isEqualTo(2000);

    one.execute("INSERT INTO t VALUES (8, 8)");
    target.execute(
        "UPDATE t SET n = 0 WHERE id = 3",
        "DELETE FROM t WHERE id = 4",
        "INSERT INTO t VALUES (5000, 0)");
    String first = "1:" + one.table("t");
    String second = "2:" + two.table("t");
    for (String fingerprint : List.of("streamed", "portable")) {
      Ran ran =
          Ran.between("diff", one, target, with(shard, "--fingerprint", fingerprint)).exits(1);
      assertThat(findings(ran))
          .containsExactly(
              "changed 3 " + first,
              "duplicate 8 " + first + " " + second,
              "extra 5000",
              "missing 4 " + second);
      assertThat(ran.records().get(4).path("duplicate").asInt()).isOne();
    }
    assertThat(
            Ran.between("breakdown", one, target, "--shard", two.url(), "--dimension", "n")
                .exits(1)
                .table()
                .rows())
        .isEqualTo(new TableReport.Rows(2001, 2000, 1997, 0, 1, 1, 1, 1));

    assertThat(Ran.between("repair", one, target, "--shard", two.url(), "--apply").exits(1).err())
        .contains("it is a duplicate in the source");
    assertThat(findings(Ran.between("diff", one, target, shard)))
        .containsExactly("duplicate 8 " + first + " " + second);
  }

  @Test
  void aPatternsShardsGetTheirConstantsAndEqualOnesMoveNoRows() {
    Scratch db = scratches.on(Engine.POSTGRES);
    for (int tenant = 1; tenant <= 3; tenant++) {
      db.fill("orders_" + tenant, COLUMNS, rows(IntStream.rangeClosed(1, 900)));
    }
    db.execute(
        "CREATE TABLE orders_all AS SELECT tenant, id, id AS n FROM generate_series(1, 3) tenant,"
            + " generate_series(1, 900) id",
        "ALTER TABLE orders_all ADD PRIMARY KEY (tenant, id)",
        "ANALYZE");
    Object[] diff = {
      "diff",
      db.url(),
      "orders_*",
      "orders_all",
      "--expect",
      "tenant=CAST(:shard AS int)",
      "--format",
      "jsonl"
    };

    assertThat(
            Ran.lockstep(with(diff, "--debug"))
                .exits(0)
                .err()
                .lines()
                .filter(line -> line.contains("lockstep_box")))
        .isNotEmpty()
        .allMatch(query -> query.contains("sum("));

    db.execute("UPDATE orders_all SET tenant = 4 WHERE tenant = 2 AND id = 7");
    assertThat(findings(Ran.lockstep(diff)))
        .containsExactly("extra 4,7", "missing 2,7 public.orders_2");

    // A shard whose constant is NULL lies in no range of keys.
    db.execute("DELETE FROM orders_all WHERE tenant > 1");
    assertThat(
            findings(
                Ran.lockstep(
                    "diff",
                    db.url(),
                    "orders_*",
                    "orders_all",
                    "--expect",
                    "tenant=CASE :shard WHEN '1' THEN 1 WHEN '2' THEN 2 END",
                    "--format",
                    "jsonl")))
        .hasSize(1800);
  }

  @Test
  void aPatternMayStandForMySqlsDatabases() {
    Scratch one = scratches.on(Engine.MYSQL_8_4);
    Scratch two = scratches.on(Engine.MYSQL_8_4);
    Scratch target = scratches.on(Engine.POSTGRES);
    Stream.of(one, two)
        .forEach(shop -> shop.fill("shop_orders", COLUMNS, rows(IntStream.of(1, 2))));
    target.fill(
        "t",
        "shop text, id int, n int",
        Stream.of(one, two)
            .flatMap(shop -> rows(IntStream.of(1, 2)).map(row -> "'" + shop.name() + "', " + row))
            .skip(1));

    assertThat(
            findings(
                Ran.lockstep(
                    "diff",
                    one.url(),
                    "scratch*.shop_orders",
                    target.url(),
                    "t",
                    "--expect",
                    "shop=concat('scratch', :shard)",
                    "--format",
                    "jsonl")))
        .containsExactly("missing " + one.name() + ",1 " + one.table("shop_orders"));
  }

  @Test
  void aShardThatIsAwayOrUnlikeGivesNoVerdictAndNoFinding() {
    Scratch one = scratches.on(Engine.POSTGRES);
    Scratch two = scratches.on(Engine.POSTGRES);
    Scratch target = scratches.on(Engine.POSTGRES);
    one.fill("t", COLUMNS, rows(IntStream.of(1)));
    target.fill("t", COLUMNS, rows(IntStream.of(1, 2)));
    BiConsumer<String, String> refuses =
        (url, cause) -> {
          Ran ran = Ran.between("diff", one, target, "--shard", url);
          ran.isRefused(cause);
          assertThat(ran.out()).isEmpty();
        };

    refuses.accept(
        "postgresql://postgres@127.0.0.1:" + Servers.freePort() + "/gone",
        "cannot reach the source");
    refuses.accept(two.url(), "server 2 has no table public.t");
    refuses.accept(one.url(), "two shards have the URL");
    refuses.accept(target.url(), "the very same table");
    two.fill("t", COLUMNS + ", more int", Stream.of("2, 2, 2"));
    refuses.accept(two.url(), "the shards differ: column more");
    Ran.between("diff", one, target, "--shard", two.url(), "--ignore", "more").exits(0);
  }

  @Test
  void oneSourceIsSplitOverSeveralTargets() throws IOException {
    Scratch source = scratches.on(Engine.POSTGRES);
    Scratch low = scratches.on(Engine.POSTGRES);
    Scratch high = scratches.on(Engine.POSTGRES);
    String columns = "id serial PRIMARY KEY, n int";
    source.fill("t", columns, rows(IntStream.rangeClosed(1, 20)));
    low.fill("t", columns, rows(IntStream.rangeClosed(1, 11)));
    high.fill("t", columns, rows(IntStream.rangeClosed(12, 20)));
    Path config =
        config(
            """
            source: %s
            target: [{url: '%s', name: low}, {url: '%s', name: high}]
            tables:
              - {source: t, where: n <= 10, target-servers: low}
              - {source: t, where: n > 10, target-servers: high}
            """,
            source.url(), low.url(), high.url());

    Ran ran = Ran.lockstep("diff", config, "--format", "jsonl").exits(1);
    assertThat(findings(ran)).containsExactly("extra 11 low:public.t", "missing 11");
    assertThat(ran.records().get(0).path("table").asText()).isEqualTo("public.t -> low:public.t");

    Ran.lockstep("repair", config).isRefused("several of the target's servers");
    Ran.lockstep("repair", config, "--apply").exits(0);
    assertThat(high.query("SELECT min(id) FROM t")).containsExactly("11");
    assertThat(Ran.lockstep("repair", config, "--sequences", "--apply").exits(0).err())
        .contains(
            "moved low:public.t_id_seq: from 1 to 11", "moved high:public.t_id_seq: from 1 to 21");
    Ran.lockstep("schema", config).exits(0);
    source.execute("INSERT INTO t VALUES (99, NULL)");
    Stream.of("diff", "doctor")
        .map(command -> Ran.lockstep(command, config).exits(2))
        .forEach(
            refused ->
                assertThat(refused.out() + refused.err()).contains("meet none of its conditions"));
  }

  @Test
  void aWildcardMergesEachTableOfNamedServers() throws IOException {
    Scratch eu = scratches.on(Engine.POSTGRES);
    Scratch us = scratches.on(Engine.POSTGRES);
    Scratch target = scratches.on(Engine.POSTGRES);
    for (String table : List.of("a", "b")) {
      Stream.of(eu, us).forEach(shard -> shard.fill(table, COLUMNS, rows(IntStream.of(1))));
      target.fill(
          table,
          "region text, id int, n int, PRIMARY KEY (region, id)",
          Stream.of("'eu', 1, 1", "'us', 1, " + (table.equals("a") ? 1 : 2)));
    }
    eu.fill("countries", COLUMNS, rows(IntStream.of(1)));
    target.fill("countries", COLUMNS, rows(IntStream.of(1)));
    Path config =
        config(
            """
            source:
              - {url: '%s', name: eu}
              - {url: '%s', name: us}
            target: %s
            tables:
              - {source: public.*, expect: {region: ':shard'}}
              - {source: countries, servers: eu}
            """,
            eu.url(), us.url(), target.url());

    assertThat(findings(Ran.lockstep("diff", config, "--format", "jsonl").exits(1)))
        .containsExactly("changed us,1 us:public.b");
    try (Run run =
        Diff.of(
                dev.lockstep.api.Table.at(List.of(eu.url(), us.url()), "b"),
                dev.lockstep.api.Table.at(target.url(), "countries"))
            .start()) {
      assertThat(run.findings().map(finding -> finding.kind() + " " + finding.shards()))
          .containsExactly("DUPLICATE [1:public.b, 2:public.b]");
    }
  }
}
