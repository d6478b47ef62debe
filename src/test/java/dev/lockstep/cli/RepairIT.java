package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.compare.Comparison;
import dev.lockstep.diff.bisect.Bisector;
import dev.lockstep.diff.repair.Repair;
import dev.lockstep.diff.repair.RepairCandidates;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.TableName;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a repair must not do. That it mends every type is in the connectors' contracts. */
@Tag("postgres")
class RepairIT {
  @RegisterExtension final Scratches scratches = new Scratches();
  private Scratch source;
  private Scratch target;

  private void create(Engine engine) {
    source = scratches.on(Engine.POSTGRES);
    target = scratches.on(engine);
  }

  private List<String> rows() {
    return target.query("SELECT concat(id, ' ', v) FROM t ORDER BY id");
  }

  @Test
  void theRowsOfAnotherSourceAreNotDeletedAsExtra(@TempDir Path folder) throws IOException {
    create(Engine.POSTGRES);
    source.execute("CREATE SCHEMA east", "CREATE SCHEMA west");
    source.fill("east.t", "id int PRIMARY KEY, v text", Stream.of("1, 'east'"));
    source.fill("west.t", "id int PRIMARY KEY, v text", Stream.of("2, 'west'"));
    target.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'east'", "2, 'wrong'"));
    String text =
        "{name: shop, source: '%s', target: '%s', tables: [{source: east.*, target: public.*%s},"
            + " {source: west.*, target: public.*%s}]}";
    String warning = "east.t and west.t are both paired with public.t";
    Path config = folder.resolve("shop.yaml");
    for (String east : List.of("", ", target-where: id < 2")) {
      Files.writeString(config, text.formatted(source.url(), target.url(), east, ""));
      assertThat(Ran.lockstep("diff", config).exits(1).err()).containsOnlyOnce(warning);
      assertThat(Ran.lockstep("doctor", config).toString()).containsOnlyOnce(warning);
      Ran.lockstep("repair", config, "--apply").isRefused("nothing was repaired", warning);
      assertThat(rows()).containsExactly("1 east", "2 wrong");
    }
    Files.writeString(
        config,
        text.formatted(
            source.url(), target.url(), ", target-where: id < 2", ", target-where: id >= 2"));
    assertThat(Ran.lockstep("repair", config, "--apply").exits(0).err()).doesNotContain(warning);
    assertThat(rows()).containsExactly("1 east", "2 west");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4", "DUCKDB"})
  @Tag("mysql")
  @Tag("duckdb")
  void printedStatementsSpareANewerWrite(Engine engine) {
    create(engine);
    source.fill(
        "t",
        "id int PRIMARY KEY, v varchar(9)",
        Stream.of("1, 'right'", "2, 'right'", "4, 'right'", "5, 'right'"));
    target.fill(
        "t",
        "id int PRIMARY KEY, v varchar(9)",
        Stream.of("1, 'wrong'", "3, 'stray'", "4, 'wrong'", "6, 'stray'"));
    String[] statements =
        Ran.between("repair", source, target).exits(1).statements().toArray(String[]::new);
    assertThat(rows()).containsExactly("1 wrong", "3 stray", "4 wrong", "6 stray");
    target.execute(
        "UPDATE t SET v = 'WRONG' WHERE id = 1",
        "INSERT INTO t VALUES (2, 'newer')",
        "UPDATE t SET v = 'stray ' WHERE id = 3");
    for (int time = 0; time < 2; time++) {
      target.execute(statements);
      assertThat(rows()).containsExactly("1 WRONG", "2 newer", "3 stray ", "4 right", "5 right");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4", "MARIADB", "DUCKDB"})
  @Tag("mysql")
  @Tag("mariadb")
  @Tag("duckdb")
  void nothingIsWrittenOutsideTheFilter(Engine engine) {
    create(engine);
    source.fill("t", "id int PRIMARY KEY, v varchar(9)", Stream.of("1, 'right'", "2, 'right'"));
    target.fill(
        "t", "id int PRIMARY KEY, v varchar(9), shard int DEFAULT 0", Stream.of("1, 'wrong', 1"));
    assertThat(
            Ran.between("repair", source, target, "--target-where", "v = 'wrong'", "--apply")
                .exits(1)
                .err())
        .contains("[1] is left as it is: the row would be outside the filter");
    assertThat(rows()).containsExactly("1 wrong");
    assertThat(
            Ran.between("repair", source, target, "--target-where", "shard = 1", "--apply")
                .exits(1)
                .err())
        .contains("[2] is left as it is: the row would be outside the filter");
    assertThat(rows()).containsExactly("1 right");
    String[] script =
        Ran.between("repair", source, target, "--target-where", "shard = 1")
            .statements()
            .toArray(String[]::new);
    assertThatThrownBy(() -> target.execute(script)).hasMessageContaining("outside the filter");
    assertThat(rows()).containsExactly("1 right");
    Ran.between("repair", source, target, "--target-where", "shard < 2", "--apply").exits(0);
  }

  @Test
  void triggersDoNotFireWhereTheAccountMayWriteAsReplicationDoes() {
    create(Engine.POSTGRES);
    source.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'right'"));
    target.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'wrong'"));
    String role = target.name() + "_writer";
    target.execute(
        "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.v = 'stamped';"
            + " RETURN NEW; END$$",
        "CREATE TRIGGER on_update BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION stamp()",
        "CREATE ROLE " + role + " LOGIN",
        "GRANT ALL ON t TO " + role);
    String plain = target.url().replace("postgres@", role + "@");
    Ran.lockstep("repair", source.url(), "t", plain, "t", "--apply")
        .isRefused("on_update on public.t");
    assertThat(Ran.lockstep("repair", source.url(), "t", plain, "t").exits(1).err())
        .contains("on_update");
    assertThat(rows()).containsExactly("1 wrong");
    Ran.lockstep("repair", source.url(), "t", plain, "t", "--apply", "--fire-triggers").exits(1);
    assertThat(rows()).containsExactly("1 stamped");
    Ran.between("repair", source, target, "--apply").exits(0);
    assertThat(rows()).containsExactly("1 right");
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL_8_4", "MARIADB"})
  @Tag("mysql")
  @Tag("mariadb")
  void aTriggerThatCannotBeSuspendedIsNamedFirst(Engine engine) {
    create(engine);
    source.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'right'", "2, 'right'"));
    target.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'wrong'"));
    target.execute(
        "CREATE TRIGGER on_update BEFORE UPDATE ON t FOR EACH ROW SET NEW.v = 'stamped'");
    Ran.between("repair", source, target, "--apply").isRefused("on_update", "--fire-triggers");
    assertThat(rows()).containsExactly("1 wrong");
    Ran.between("repair", source, target, "--apply", "-w", "id = 2").exits(0);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4"})
  @Tag("mysql")
  void aTriggerThatCannotBeKnownOrSuspendedSpoilsNoOtherColumn(Engine engine) {
    create(engine);
    String columns = "id int PRIMARY KEY, v text, kept int";
    source.fill("t", columns, Stream.of("1, 'right', 1", "2, 'right', 99"));
    target.fill("t", columns, Stream.of("1, 'wrong', 1", "2, 'wrong', 99"));
    String url = target.url();
    if (engine == Engine.POSTGRES) {
      target.execute(
          "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.kept = 99;"
              + " RETURN NEW; END$$",
          "CREATE TRIGGER on_update BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION stamp()",
          "ALTER TABLE t ENABLE ALWAYS TRIGGER on_update");
    } else {
      target.execute(
          "CREATE TRIGGER on_update BEFORE UPDATE ON t FOR EACH ROW SET NEW.kept = 99",
          "CREATE USER " + target.name(),
          "GRANT SELECT, UPDATE ON %s.* TO %1$s".formatted(target.name()),
          "GRANT ALL ON unrelated.* TO " + target.name());
      url = url.replace("root@", target.name() + "@");
    }
    assertThat(Ran.lockstep("repair", source.url(), "t", url, "t", "--apply").exits(1).err())
        .contains("[1] is left as it is: a trigger would change its other columns");
    assertThat(rows()).containsExactly("1 wrong", "2 right");
    assertThat(target.query("SELECT kept FROM t ORDER BY id")).containsExactly("1", "99");
  }

  @Test
  void suspendedTriggersBreakNoForeignKey() {
    create(Engine.POSTGRES);
    source.fill(
        "t",
        "id int PRIMARY KEY, v text, boss text",
        Stream.of("1, 'new', NULL", "2, 'b', 'nobody'", "3, 'c', 'b2'", "4, 'b2', NULL"));
    target.fill(
        "t",
        "id int PRIMARY KEY, v text UNIQUE, boss text REFERENCES t (v)",
        Stream.of("1, 'old', NULL"));
    target.execute(
        "CREATE TABLE child (v text REFERENCES t (v) ON UPDATE CASCADE)",
        "INSERT INTO child VALUES ('old')",
        "CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RETURN NEW; END$$",
        "CREATE TRIGGER on_update BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION nothing()");
    assertThat(Ran.between("repair", source, target, "--apply").exits(1).err())
        .contains(
            "[1] is left as it is: rows of", "[2] is left as it is: a foreign key would be broken");
    assertThat(rows()).containsExactly("1 old", "3 c", "4 b2");
  }

  @Test
  @Tag("duckdb")
  void noArgumentIsIgnored(@TempDir Path folder) throws IOException {
    create(Engine.POSTGRES);
    target.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'a'", "2, 'b'"));
    Path a = Files.writeString(folder.resolve("a.csv"), "id,v\n1,a\n");
    Path b = Files.writeString(folder.resolve("b.csv"), "id,v\n2,b\n");
    Ran.lockstep("repair", a, b, target.url(), "t", "--apply")
        .isRefused("b.csv would be ignored", "quotes");
    Ran.lockstep("repair", a, b, b, target.url(), "t", "--apply")
        .isRefused("too many arguments", "quotes");
    Ran.lockstep("diff", target.url(), "t", a, b).isRefused("b.csv would be ignored");
    Ran.lockstep("diff", a, b, a, "-k", "id").isRefused("b.csv would be ignored");
    Ran.lockstep("repair", folder.resolve("*.csv"), target.url(), "t", "--apply").exits(0);
    assertThat(rows()).containsExactly("1 a", "2 b");
  }

  @Test
  void noRowIsInsertedWithoutAValueThatCannotBeCompared() {
    create(Engine.POSTGRES);
    source.fill("t", "id int PRIMARY KEY, v text, odd date", Stream.of("1, 'a', '2026-01-01'"));
    target.fill("t", "id int PRIMARY KEY, v text, odd int", Stream.empty());
    assertThat(Ran.between("repair", source, target, "--apply").exits(1).err())
        .contains("a new row would lack a value");
    assertThat(rows()).isEmpty();
  }

  @Test
  void theSourceIsReadAgainAndANewerTargetIsLeft() {
    create(Engine.POSTGRES);
    source.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'old'", "2, 'old'", "3, 'old'"));
    target.fill(
        "t", "id int PRIMARY KEY, v text", Stream.of("1, 'wrong'", "2, 'wrong'", "4, 'early'"));
    List<String> left = new ArrayList<>();
    var unused =
        Pair.of(source, target)
            .with(
                (stores, comparison) -> {
                  RepairCandidates suspects = new RepairCandidates();
                  suspects.begin(comparison);
                  Bisector bisector = Pair.bisector(stores, comparison, Fingerprint.STREAMED);
                  var tally =
                      bisector.compare(
                          bisector.chunkFrom(null),
                          difference -> suspects.add(comparison, difference));
                  source.execute(
                      "UPDATE t SET v = 'new' WHERE id = 1",
                      "DELETE FROM t WHERE id = 3",
                      "INSERT INTO t VALUES (4, 'early')");
                  target.execute("UPDATE t SET v = 'newer' WHERE id = 2");
                  new Repair(
                          stores,
                          suspects,
                          0,
                          false,
                          new Repair.Listener() {
                            @Override
                            public void note(String text) {}

                            @Override
                            public void transaction(TableName table, List<String> statements) {}

                            @Override
                            public void left(Comparison of, Key key, String why) {
                              left.add(key.parts() + " " + why);
                            }
                          })
                      .apply();
                  return tally;
                });
    assertThat(rows()).containsExactly("1 new", "2 newer", "4 early");
    assertThat(left).containsExactly("[2] the target has been written since it was compared");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4"})
  @Tag("mysql")
  void tablesAndRowsGoInTheOrderOfTheirForeignKeys(Engine engine) {
    create(engine);
    for (Scratch side : List.of(source, target)) {
      side.execute(
          "CREATE TABLE z_parent (id int PRIMARY KEY, boss int, FOREIGN KEY (boss) REFERENCES"
              + " z_parent (id))",
          "CREATE TABLE a_child (id int PRIMARY KEY, parent int, FOREIGN KEY (parent) REFERENCES"
              + " z_parent (id))");
    }
    source.execute(
        "INSERT INTO z_parent VALUES (3, NULL), (2, 3), (1, 2)",
        "INSERT INTO a_child VALUES (1, 1), (2, 2)");
    target.execute(
        "INSERT INTO z_parent VALUES (7, NULL), (8, 7), (9, 8)",
        "INSERT INTO a_child VALUES (1, 9), (3, 8)");
    target.execute(
        Ran.lockstep("repair", source.url(), "*", target.url(), "*")
            .exits(1)
            .statements()
            .toArray(String[]::new));
    Ran.lockstep("count", source.url(), "*", target.url(), "*").exits(0);
  }

  @Test
  @Tag("mysql")
  void ignoredColumnsAndToleratedValuesStayAsTheyAre() {
    create(Engine.MYSQL_8_4);
    source.fill(
        "t",
        "id int PRIMARY KEY, v text, x float8, own text, touched timestamp",
        Stream.of("1, 'a\\b''c\"', 1, 'source', NULL", "2, 'b', 1, 'source', NULL"));
    target.fill(
        "t",
        "id int PRIMARY KEY, v text, x double, own varchar(9) DEFAULT 'default', touched datetime"
            + " ON UPDATE CURRENT_TIMESTAMP",
        Stream.of("1, 'wrong', 1.25, 'target', '2001-01-01'"));
    Ran.between(
            "repair",
            source,
            target,
            "--apply",
            "--ignore",
            "own",
            "--ignore",
            "touched",
            "--tolerance",
            "0.5")
        .exits(0);
    assertThat(target.query("SELECT concat_ws(' ', v, x, own, touched) FROM t ORDER BY id"))
        .containsExactly("a\\b'c\" 1.25 target 2001-01-01 00:00:00", "b 1 default");
  }

  @Test
  void transactionsAreSmallAndARefusedRowHoldsNoOtherBack() {
    create(Engine.POSTGRES);
    source.execute(
        "CREATE TABLE t AS SELECT id, CASE WHEN id = 77 THEN 'too long' ELSE 'ok' END AS v FROM"
            + " generate_series(1, 500) AS id",
        "ALTER TABLE t ADD PRIMARY KEY (id)");
    target.execute(
        "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v varchar(3))");
    assertThat(Ran.between("repair", source, target).statements())
        .filteredOn("COMMIT"::equals)
        .hasSize(3);
    assertThat(Ran.between("repair", source, target, "--apply").exits(1).err())
        .contains("the key [77] is left", "too long", "1 missing");
    assertThat(rows()).hasSize(499);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4", "DUCKDB"})
  @Tag("mysql")
  @Tag("duckdb")
  void namesAndValuesNeverBecomeSqlOrDriveATerminal(Engine engine) {
    create(engine);
    String columns = "\"it's \"\"a\"\".`b`?\" varchar(40) PRIMARY KEY, \"100%s\" text";
    List<String> texts =
        List.of(
            "'); DROP TABLE t; --",
            "\\'",
            "?",
            "{fn now()}",
            "a;\nb",
            "\u001b[2J\u009b\u202e",
            "$$",
            "/*");
    source.fill(
        "t",
        columns,
        texts.stream()
            .map(text -> source.engine().literal(text) + ", " + source.engine().literal(text)));
    target.fill(
        "t",
        columns,
        texts.stream()
            .skip(4)
            .map(text -> engine.literal(text) + ", " + engine.literal(text + "!")));
    assertThat(Ran.between("repair", source, target).exits(1).out())
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]");
    Ran.between("repair", source, target, "--apply").exits(0);
  }

  @Test
  @Tag("duckdb")
  void whatCannotBeRepairedIsRefused(@TempDir Path folder) throws IOException {
    create(Engine.POSTGRES);
    source.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'a'"));
    target.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'b'"));
    target.execute("CREATE VIEW seen AS SELECT * FROM t");
    Path file = Files.writeString(folder.resolve("rows.csv"), "id,v\n1,c\n");
    Ran.lockstep("repair", source.url(), "t", target.url(), "seen", "--apply")
        .isRefused("not a plain table");
    Ran.lockstep("repair", source.url(), "t", file).isRefused("a file");
    Ran.between("repair", source, target, "--apply", "--dry-run").isRefused("Keep one");
    Ran.between("repair", source, target, "--findings").isRefused("config of a watch");
    assertThat(rows()).containsExactly("1 b");
    Ran.lockstep("repair", file, target.url(), "t", "--apply").exits(0);
    assertThat(rows()).containsExactly("1 c");
  }

  @Test
  void aRowThatAFilterHidesOnOneSideIsUpdatedThoughNoKeyIsDeclared() {
    create(Engine.POSTGRES);
    source.fill(
        "t", "id int, v text", Stream.of("1, 'open'", "2, 'closed'", "3, 'open'", "3, 'closed'"));
    target.fill("t", "id int, v text", Stream.of("1, 'closed'", "2, 'open'", "3, 'void'"));
    assertThat(
            Ran.between("repair", source, target, "-k", "id", "-w", "v = 'open'", "--apply")
                .exits(1)
                .err())
        .contains("[3] is left", "without the filter");
    assertThat(rows()).containsExactly("1 open", "2 closed", "3 void");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4", "MARIADB"})
  @Tag("mysql")
  @Tag("mariadb")
  void noDeletionCascades(Engine engine) {
    create(engine);
    source.fill("t", "id int PRIMARY KEY, v varchar(9), boss int", Stream.of("2, 'taken', NULL"));
    target.fill(
        "t",
        "id int PRIMARY KEY, v varchar(9) UNIQUE, boss int, FOREIGN KEY (boss) REFERENCES t (id) ON"
            + " DELETE CASCADE",
        Stream.of("1, 'taken', NULL", "3, 'own boss', 3"));
    target.execute(
        "CREATE TABLE child (parent int, FOREIGN KEY (parent) REFERENCES t (id) ON DELETE CASCADE)",
        "INSERT INTO child VALUES (1)");
    assertThat(Ran.between("repair", source, target, "--apply").exits(1).err())
        .contains("[1] is left", "child", "refer to it");
    assertThat(rows()).containsExactly("1 taken");
    assertThat(target.query("SELECT parent FROM child")).containsExactly("1");
    target.execute("DELETE FROM child");
    Ran.between("repair", source, target, "--apply").exits(0);
  }

  @Test
  @Tag("duckdb")
  void noValueIsGuessedAtOrAltered(@TempDir Path folder) throws IOException {
    create(Engine.POSTGRES);
    target.fill("t", "id int PRIMARY KEY, v date", Stream.of("1, '2026-02-01'"));
    String rows = "id,v\n1,%s\n2,today\n2.5,2026-01-01\n4,2026-01-01 10:00\n5,2026-01-05\n";
    Path file = Files.writeString(folder.resolve("rows.csv"), rows.formatted("02/01/03"));
    assertThat(Ran.lockstep("repair", file, target.url(), "t", "--apply").exits(2).err())
        .contains("years have two digits", "nothing was repaired");
    assertThat(rows()).containsExactly("1 2026-02-01");

    Files.writeString(file, rows.formatted("epoch"));
    assertThat(Ran.lockstep("repair", file, target.url(), "t", "--apply").exits(1).err())
        .contains("cannot hold epoch", "cannot hold today", "cannot hold 2.5");
    assertThat(rows()).containsExactly("1 2026-02-01", "5 2026-01-05");
  }
}
