package dev.lockstep.cli;

import static dev.lockstep.cli.TransformsIT.findings;
import static dev.lockstep.cli.TransformsIT.with;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.spi.Stores;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Orders;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A target that keeps every version of a row, and marks its deletes with tombstones. */
@Tag("postgres")
class LatestRowsIT {
  private static final Object[] LOG = {
    "--latest-by", "at,seq", "--soft-delete", "gone", "--format", "jsonl"
  };

  /** The id, the note, the two columns that order them, and the mark. */
  private static final List<String> RIGHT =
      List.of(
          "1, 'only', 1, 1, false",
          "2, 'new', 10, 1, false",
          "2, 'old', 9, 5, false",
          "2, 'undated', NULL, 9, false",
          "3, 'tie', 1, 2, false",
          "3, 'lost the tie', 1, 1, false",
          "4, 'sent twice', 1, 1, false",
          "4, 'sent twice', 1, 1, false",
          "5, 'back', 3, 1, false",
          "5, NULL, 2, 1, true",
          "5, 'first', 1, 1, false",
          "20, 'deleted', 1, 1, false",
          "20, 'deleted', 2, 1, true",
          "20, 'deleted', 2, 1, true");

  private static final List<String> WRONG =
      List.of(
          "1, 'Only', 1, 1, false",
          "2, 'old', 11, 1, false",
          "3, 'tie', 2, 1, true",
          "4, 'sent twice', 1, 1, true",
          "20, 'undead', 3, 1, false");

  private static final List<String> FOUND =
      List.of("changed 2", "duplicate 1", "duplicate 4", "extra 20", "missing 3");

  @RegisterExtension final Scratches scratches = new Scratches();

  private Scratch source() {
    Scratch source = scratches.on(Engine.POSTGRES);
    source.fill(
        "t",
        "id int PRIMARY KEY, note text",
        Stream.of("1, 'only'", "2, 'new'", "3, 'tie'", "4, 'sent twice'", "5, 'back'"));
    return source;
  }

  private static String values(List<String> rows) {
    return rows.stream().map(row -> "(" + row + ")").collect(joining(", "));
  }

  private void check(String url, String table, Consumer<String> insert) {
    Object[] tables = {source().url(), "t", url, table};
    Function<String, Object[]> command = name -> with(new Object[] {name}, with(tables, LOG));
    insert.accept(values(RIGHT));
    for (String fingerprint : List.of("streamed", "portable")) {
      assertThat(
              Ran.lockstep(with(command.apply("diff"), "--fingerprint", fingerprint))
                  .exits(0)
                  .records()
                  .get(0)
                  .path("target_rows")
                  .asInt())
          .isEqualTo(5);
    }

    insert.accept(values(WRONG));
    for (String fingerprint : List.of("streamed", "portable")) {
      assertThat(
              findings(
                  Ran.lockstep(with(command.apply("diff"), "--fingerprint", fingerprint)).exits(1)))
          .isEqualTo(FOUND);
    }
    assertThat(Ran.lockstep(command.apply("summary")).exits(1).table().rows())
        .isEqualTo(new TableReport.Rows(5, 7, 1, 0, 1, 1, 1, 2));
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4", "MARIADB", "DUCKDB"})
  @Tag("mysql")
  @Tag("mariadb")
  @Tag("duckdb")
  void onlyTheNewestRowOfEachKeyCounts(Engine engine) {
    Scratch target = scratches.on(engine);
    target.execute(
        "CREATE TABLE t (id int NOT NULL, note varchar(20), \"at\" int, seq int NOT NULL, gone boolean)"
            .replace("\"", engine.isMySqlLike() ? "`" : "\""),
        "CREATE INDEX versions ON t (id)");
    check(target.url(), "t", rows -> target.execute("INSERT INTO t VALUES " + rows));
  }

  @Test
  @Tag("clickhouse")
  void inClickHouse() {
    Scratch target =
        scratches.on(
            Scratch.at(Servers.clickHouse().url("default")),
            "CREATE DATABASE %s",
            "DROP DATABASE %s SYNC",
            Servers.clickHouse()::url);
    target.execute(
        "CREATE TABLE t (id Int32, note Nullable(String), at Nullable(Int32), seq Int32, gone Bool)"
            + " ENGINE = MergeTree ORDER BY id");
    check(target.url(), "t", rows -> target.execute("INSERT INTO t VALUES " + rows));

    assertThat(
            findings(
                Ran.lockstep(
                    with(
                        new Object[] {
                          "diff",
                          source().url(),
                          "t",
                          target.url(),
                          "t",
                          "--expect",
                          "note=upper(note)",
                          "--target-expect",
                          "note=upper(note)"
                        },
                        LOG))))
        .isEqualTo(FOUND.stream().filter(finding -> !finding.equals("duplicate 1")).toList());
  }

  @Nested
  @Tag("bigquery")
  class InBigQuery {
    @RegisterExtension final Cloud cloud = new Cloud();

    @Test
    void onlyTheNewestRowOfEachKeyCounts() {
      cloud.create(cloud.t, "id INT64; note STRING; at INT64; seq INT64; gone BOOL");
      check(
          cloud.url(),
          cloud.t,
          rows -> cloud.sql("INSERT INTO {} (id, note, `at`, seq, gone) VALUES " + rows));

      assertThat(
              findings(
                  Ran.lockstep(
                      "diff",
                      source().url(),
                      "t",
                      cloud.url(),
                      "firsts",
                      "--format",
                      "jsonl",
                      "--expect",
                      "note=upper(note)",
                      "--target-query",
                      cloud.named(
                          "SELECT id, min(note) AS note FROM {} WHERE id IN (4, 5) GROUP BY id"),
                      "--target-expect",
                      "note=upper(note)")))
          .containsExactly("missing 1", "missing 2", "missing 3");
    }
  }

  @Test
  void aConditionAppliesToTheNewestRowAndARepairRefusesALog() {
    Scratch source = source();
    Scratch target = scratches.on(Engine.POSTGRES);
    target.fill(
        "t",
        "log serial PRIMARY KEY, id int NOT NULL, note text",
        Stream.of("1, 1, 'only'", "2, 2, 'old'", "3, 2, 'new'"));
    Object[] rule = {"--latest-by", "log", "--where", "note LIKE 'o%'"};

    Ran.between("diff", source, target, rule).exits(0);
    Ran.between("repair", source, target, with(rule, "--apply")).isRefused("keeps every version");

    Ran.between("repair", target, source, "--latest-by", "log", "--apply").exits(0);
    assertThat(source.query("SELECT note FROM t ORDER BY id")).containsExactly("only", "new");
  }

  @Test
  void rangesAndLookUpsReadOnlyTheirOwnVersions() {
    Scratch source = scratches.on(Engine.POSTGRES);
    Scratch target = scratches.on(Engine.POSTGRES);
    source.execute(
        "CREATE TABLE t AS SELECT id, 2 AS n FROM generate_series(1, 30000) id",
        "ALTER TABLE t ADD PRIMARY KEY (id)",
        "VACUUM ANALYZE");
    target.execute(
        "CREATE TABLE t AS SELECT id, n, n AS version FROM generate_series(1, 30000) id,"
            + " generate_series(1, 2) n WHERE id <> 77 OR n = 1",
        "ALTER TABLE t ADD PRIMARY KEY (id, version)",
        "VACUUM ANALYZE");
    long before = Orders.scanned(target);

    assertThat(
            findings(
                Ran.between("diff", source, target, "--latest-by", "version", "--format", "jsonl")))
        .containsExactly("changed 77");
    try (Stores stores = source.against(target)) {
      Comparison table =
          new Comparison(
              stores.describe(
                  new TablePair(
                      source.table("t"),
                      target.table("t"),
                      Scope.WHOLE.transformed(
                          new Transforms(
                              Transforms.OneSide.NONE,
                              Transforms.OneSide.NONE,
                              List.of("version"),
                              null)),
                      false)));
      List<Row> rows = new ArrayList<>();
      stores
          .reader(Side.TARGET, table.projection(Side.TARGET))
          .fetch(List.of(Key.of("5"), Key.of("77")), rows::add);
      assertThat(rows).containsExactlyInAnyOrder(Row.of("5", "2"), Row.of("77", "1"));
    }

    assertThat(Orders.scanned(target) - before).isBetween(60_000L, 70_000L);
  }
}
