package dev.lockstep.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.TableInfo;
import dev.lockstep.emulator.Project;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Loading;
import dev.lockstep.testing.Scratches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** New keys, late keys and repairs, under keys of every kind. */
@Tag("bigquery")
class RangesIT {
  @RegisterExtension final Cloud cloud = new Cloud();
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  private Loading from(Engine engine, int batchRows) {
    Loading loading = new Loading(scratches.on(engine), cloud, folder);
    var unused = loading.config("batch-size: " + batchRows);
    return loading;
  }

  private static DiffSummary.Table synced(Loading loading, boolean values, boolean repair) {
    return loading.with(
        loader -> {
          LoadSync sync = new LoadSync(loader, values);
          if (repair) {
            sync.repair();
          }
          assertThat(sync.notCompared()).isEmpty();
          return sync.counts();
        });
  }

  private static List<Long> gaps(DiffSummary.Table counts) {
    return List.of(counts.missing(), counts.extra(), counts.changed());
  }

  /** The key rises with {@code n}, in the source's order. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          POSTGRES  | bigint                   | 9223372036854775807 - (100 - n) * 1000000000000 | k
          POSTGRES  | numeric(9, 2)            | n / 10.0 - 5                                     | k
          POSTGRES  | uuid                     | lpad(to_hex(n), 32, '0')::uuid                   | k
          POSTGRES  | timestamptz              | timestamptz '2026-01-01' + n * interval '0.25 s' | k
          POSTGRES  | bytea                    | int4send(n * 2)                                  | k
          POSTGRES  | text COLLATE "C"         | concat('it''s\\', 1000 + n)                      | k
          POSTGRES  | text COLLATE "en-x-icu"  | concat(CASE n % 3 WHEN 0 THEN 'A' ELSE 'a' END, 1000 + n) | k
          POSTGRES  | int                      | n / 7                                            | k, id
          MYSQL_8_4 | bigint unsigned          | 18446744073709551515 + n                         | k
          MYSQL_8_4 | varchar(9)               | concat(IF(n % 3 = 0, 'A', 'a'), 1000 + n)        | k
          MYSQL_8_4 | date                     | '2026-01-01' + INTERVAL n DIV 7 DAY              | k, id
          DUCKDB    | varchar                  | concat('k', 1000 + n)                            | k
          """)
  void newAndLateRowsLandOnceAndRepairsMend(
      Engine engine, String type, String key, String primary) {
    Loading loading = from(engine, 12);
    loading.write(
        "CREATE TABLE {} (id int NOT NULL, k %s NOT NULL, note varchar(9), PRIMARY KEY (%s))"
            .formatted(type, primary));
    loading
        .source()
        .fill("numbers", "n int", IntStream.rangeClosed(1, 100).mapToObj(Integer::toString));
    Consumer<String> insert =
        which ->
            loading.write(
                "INSERT INTO {} SELECT n, %s, 'x' FROM numbers WHERE %s".formatted(key, which));

    insert.accept("n BETWEEN 2 AND 50 AND n NOT IN (20, 40, 41)");
    loading.run();
    loading.assertLoadedOnce();
    insert.accept("n IN (1, 20, 41) OR n BETWEEN 51 AND 99");
    loading.run();
    loading.assertLoadedOnce();
    // A deletion hides the late row from a count, and takes the row at the mark away.
    loading.write("DELETE FROM {} WHERE id IN (42, 99)", "UPDATE {} SET note = 'y' WHERE id = 70");
    insert.accept("n = 40");
    loading.run();
    insert.accept("n = 100");
    loading.run();
    assertThat(cloud.ids())
        .isEqualTo(IntStream.rangeClosed(1, 100).mapToObj(Integer::toString).toList());

    cloud.sql("DELETE FROM {} WHERE id = 3");
    cloud.sql("INSERT INTO {} (id, k, note) SELECT * FROM {} WHERE id = 30");
    assertThat(gaps(synced(loading, false, false))).containsExactly(1L, 3L, 0L);
    assertThat(gaps(synced(loading, true, false))).containsExactly(1L, 3L, 1L);
    assertThat(gaps(synced(loading, true, true))).containsOnly(0L);
    assertThat(loading.diff().verdict()).isEqualTo(DiffSummary.Outcome.EQUAL);
  }

  @Test
  void aRowThatCommitsAfterAGreaterOneWasLoadedIsLoaded() throws SQLException {
    Loading loading = from(Engine.POSTGRES, 10);
    loading.table(0);
    try (Connection slow = loading.source().connections().open();
        java.sql.Statement insert = slow.createStatement()) {
      slow.setAutoCommit(false);
      insert.execute("INSERT INTO " + cloud.t + " VALUES (1)");
      loading.write("INSERT INTO {} VALUES (2)");
      loading.run();
      assertThat(cloud.ids()).containsExactly("2");
      slow.commit();
    }
    loading.run();
    loading.run();
    assertThat(cloud.ids()).containsExactly("1", "2");
  }

  @Test
  void aTinyBatchIsJoinedAndAnIdleRunCostsNothing() {
    Project project = cloud.emulated();
    Loading loading = from(Engine.POSTGRES, 1);
    loading.table(3000);
    loading.write("INSERT INTO {} VALUES (1000000000000)");
    loading.run();
    assertThat(project.loadJobs).hasSizeBetween(8, 16);
    loading.assertLoadedOnce();

    loading.write("INSERT INTO {} SELECT id + 1 FROM {} WHERE id % 1000 = 0 AND id < 30000");
    project.loadJobs.clear();
    loading.run();
    assertThat(project.loadJobs).as("late rows in every range").hasSize(1);
    loading.assertLoadedOnce();

    project.queries.clear();
    loading.run();
    assertThat(project.loadJobs).hasSize(1);
    assertThat(project.queries).isEmpty();
  }

  @Test
  void newColumnsAreAddedAndDroppedOnesStay() {
    Loading loading = from(Engine.POSTGRES, 10);
    loading.table(3);
    loading.run();
    loading.write(
        "ALTER TABLE {} ADD paid boolean NOT NULL DEFAULT true, DROP note",
        "INSERT INTO {} VALUES (40)");
    loading.run();
    assertThat(cloud.client.getTable(cloud.id(cloud.t)).getDefinition().getSchema().getFields())
        .extracting(field -> field.getName() + " " + field.getMode())
        .containsExactly("id REQUIRED", "note NULLABLE", "paid NULLABLE");
    assertThat(cloud.sql("SELECT paid FROM {} ORDER BY id"))
        .containsExactly(null, null, null, "true");
  }

  @Test
  void aLostLedgerOrADroppedTableLoadsNothingTwiceAndMissesNothing() throws IOException {
    Loading loading = from(Engine.POSTGRES, 10);
    loading.table(25);
    loading.run();
    Path ledger = folder.resolve("state/bigquery.db");
    Path old = Files.move(ledger, folder.resolve("old.db"));
    loading.write("INSERT INTO {} VALUES (5), (1000)");
    loading.run();
    loading.assertLoadedOnce();

    Files.move(old, ledger, java.nio.file.StandardCopyOption.REPLACE_EXISTING);
    loading.run();
    loading.assertLoadedOnce();

    cloud.client.delete(cloud.id(cloud.t));
    loading.run();
    loading.assertLoadedOnce();
  }

  @Test
  void aTablesSettingsChooseItsRowsColumnsAndNames() {
    Loading loading = from(Engine.POSTGRES, 10);
    loading
        .source()
        .fill(
            "\"odd one\"",
            "\"No.\" int PRIMARY KEY, secret text, ready boolean",
            Stream.of("1, 's', true", "2, 's', false", "3, 's', true"));
    var unused =
        loading.config(
            "{source: odd one, target: " + cloud.t + ", ignore: [secret], where: ready}", "");
    assertThatThrownBy(loading::run).hasMessageContaining("'No.' is not. Give it one under rename");
    unused =
        loading.config(
            "{source: odd one, target: "
                + cloud.t
                + ", ignore: [secret], where: ready, rename: {No.: id}}",
            "");
    loading.run();
    assertThat(cloud.ids()).containsExactly("1", "3");
    assertThat(cloud.client.getTable(cloud.id(cloud.t)).getDefinition().getSchema().getFields())
        .extracting(Field::getName)
        .containsExactly("id", "ready");
    loading.write("UPDATE \"odd one\" SET ready = true");
    loading.run();
    assertThat(cloud.ids()).containsExactly("1", "2", "3");
  }

  @Test
  void aKeyThatCannotServeIsRefused() {
    Loading loading = from(Engine.POSTGRES, 10);
    loading.write("CREATE TABLE {} AS VALUES (1), (NULL)");
    assertThatThrownBy(loading::run).hasMessageContaining("cannot be loaded without a unique key");
    var unused = loading.config("{source: " + cloud.t + ", key: [column1]}", "");
    assertThatThrownBy(loading::run).hasMessageContaining("a row whose key, column1, is NULL");
    assertThatThrownBy(() -> synced(loading, false, false)).hasMessageContaining("is NULL");
  }

  @Test
  void aKeyThatComesBackAfterARepairOrAFailureIsLoaded() {
    Loading loading = from(Engine.POSTGRES, 1);
    loading
        .source()
        .fill(
            cloud.t,
            "id int PRIMARY KEY, day date",
            Stream.of("1, NULL", "2, 'infinity'", "3, NULL"));
    assertThat(loading.attempt()).isPresent();
    loading.write("DELETE FROM {} WHERE id IN (2, 3)");
    assertThat(
            loading.<Optional<String>>with(
                loader -> {
                  loader.finishHere();
                  return loader.trouble();
                }))
        .isEmpty();
    assertThat(gaps(synced(loading, false, true))).containsOnly(0L);
    loading.write("INSERT INTO {} VALUES (2), (3)");
    loading.run();
    loading.assertLoadedOnce();
  }

  @ParameterizedTest
  @ValueSource(strings = {"int", "text COLLATE \"en-x-icu\""})
  void aLateRowThatDoesNotFitHoldsUpNoOtherAndRaisesNoFalseAlarm(String key) {
    Loading loading = from(Engine.POSTGRES, 1);
    loading
        .source()
        .fill(
            cloud.t,
            "id " + key + " PRIMARY KEY, day date",
            Stream.of("20, NULL", "40, NULL", "60, NULL"));
    loading.run();
    loading.write("INSERT INTO {} VALUES (15, 'infinity'), (35, NULL)");
    assertThat(loading.attempt()).hasValueSatisfying(why -> assertThat(why).contains("key id=15"));
    assertThat(cloud.ids()).containsExactly("20", "35", "40", "60");
    assertThat(gaps(loading.with(loader -> new LoadSync(loader, true).counts()))).containsOnly(0L);
    loading.write("UPDATE {} SET day = NULL");
    loading.run();
    loading.assertLoadedOnce();
  }

  @Test
  void aLedgerFromABackupLoadsNothingTwiceAndMissesNothing() throws IOException {
    Loading loading = from(Engine.POSTGRES, 10);
    loading.table(5);
    loading.run();
    Path ledger = folder.resolve("state/bigquery.db");
    for (String rows : List.of("(15)", "(25)", "(60), (70)", "(80)")) {
      byte[] backup = Files.readAllBytes(ledger);
      loading.write("INSERT INTO {} VALUES " + rows);
      loading.run();
      loading.assertLoadedOnce();
      Files.write(ledger, backup);
    }
  }

  @Test
  void aKeyThatIsSortedAnewLoadsNothingTwice() {
    Loading loading = from(Engine.POSTGRES, 1);
    loading
        .source()
        .fill(cloud.t, "id text COLLATE \"C\" PRIMARY KEY", Stream.of("'B'", "'D'", "'a'", "'c'"));
    loading.run();
    loading.write(
        "ALTER TABLE {} ALTER id TYPE text COLLATE \"en-x-icu\"", "INSERT INTO {} VALUES ('e')");
    loading.run();
    loading.assertLoadedOnce();
  }

  @Test
  void aTableThatIsTakenOverMayHoldKeysThatTheSourceGetsLater() {
    Loading loading = from(Engine.POSTGRES, 10);
    loading.write("CREATE TABLE {} (id text COLLATE \"en-x-icu\" PRIMARY KEY)");
    cloud.fill(cloud.t, "id STRING", Stream.of("'a'", "'b'"));
    loading.run();
    assertThat(loading.<List<String>>with(loader -> new LoadSync(loader, false).notCompared()))
        .hasSize(1);
    loading.write("INSERT INTO {} VALUES ('a'), ('b'), ('c')");
    loading.run();
    loading.assertLoadedOnce();
  }

  @Test
  void aTableThatIsTakenOverMayHoldUuidsInCapitalsAndKeysThatAreNull() {
    Loading loading = from(Engine.POSTGRES, 1);
    UnaryOperator<String> uuid = first -> "'" + first + "0000000-0000-0000-0000-000000000000'";
    loading.source().fill(cloud.t, "id uuid PRIMARY KEY", Stream.of("a", "c", "e").map(uuid));
    cloud.fill(
        cloud.t, "id STRING", Stream.concat(Stream.of("a", "C", "E").map(uuid), Stream.of("NULL")));
    loading.run();
    loading.write("INSERT INTO {} VALUES (" + uuid.apply("d") + ")");
    loading.run();
    assertThat(cloud.ids()).hasSize(5);
    assertThat(gaps(synced(loading, false, false))).containsExactly(0L, 1L, 0L);
    assertThat(gaps(synced(loading, false, true))).containsOnly(0L);
    assertThat(loading.diff().verdict()).isEqualTo(DiffSummary.Outcome.EQUAL);
  }

  @Test
  void aTableThatCannotMatchTheSourceIsRefused() {
    Loading loading = from(Engine.POSTGRES, 10);
    loading
        .source()
        .fill(cloud.t, "id int PRIMARY KEY, made text", Stream.of("1, '2026-01-01 10:00:00+02'"));
    cloud.create(cloud.t, "number INT64");
    assertThatThrownBy(loading::run).hasMessageContaining("lacks a column of the key (id)");
    cloud.client.delete(cloud.id(cloud.t));
    cloud.create(cloud.t, "id INT64; made TIMESTAMP");
    assertThat(loading.attempt())
        .hasValueSatisfying(
            why ->
                assertThat(why)
                    .contains(
                        "column made is text, which cannot be loaded into TIMESTAMP unchanged"));
  }

  @Test
  void syncTakesNoDigitForRounding() {
    Loading loading = from(Engine.POSTGRES, 10);
    loading
        .source()
        .fill(cloud.t, "id int PRIMARY KEY, price numeric(9, 2)", Stream.of("1, 1.23", "2, 10"));
    loading.run();
    loading.write(
        "ALTER TABLE {} ALTER price TYPE numeric(12, 4)",
        "UPDATE {} SET price = 1.2345 WHERE id = 1");
    assertThat(gaps(synced(loading, true, false))).containsExactly(0L, 0L, 1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRepairLeavesTheKeysThatACollationTakesForTheSame(boolean withOwnColumn) {
    Loading loading = from(Engine.POSTGRES, 10);
    loading.write(
        "CREATE TABLE {} (id text PRIMARY KEY, note text)",
        "INSERT INTO {} VALUES ('a', 'old'), ('A', 'old'), ('b', 'old'), ('B', 'old')");
    List<Field> fields =
        new ArrayList<>(
            Cloud.schema(withOwnColumn ? "note STRING; own STRING" : "note STRING").getFields());
    fields.add(Field.newBuilder("id", StandardSQLTypeName.STRING).setCollation("und:ci").build());
    cloud.client.create(
        TableInfo.of(cloud.id(cloud.t), StandardTableDefinition.of(Schema.of(fields))));
    loading.run();
    if (withOwnColumn) {
      cloud.sql("UPDATE {" + cloud.t + "} SET own = id WHERE TRUE");
      assertThat(cloud.sql("SELECT own FROM {}")).doesNotContainNull();
    }
    loading.write("UPDATE {} SET note = 'new' WHERE id <> 'A'");
    var unused = synced(loading, true, true);
    assertThat(cloud.sql("SELECT CONCAT(id, ' ', note) FROM {}"))
        .containsExactlyInAnyOrder("a new", "A old", "b new", "B new");
    if (withOwnColumn) {
      assertThat(cloud.sql("SELECT CONCAT(id, own) FROM {}"))
          .containsExactlyInAnyOrder("aa", "AA", "bb", "BB");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"_partition_day", "_table_name", "_change_type"})
  void aReservedNameIsRefusedUntilItIsRenamed(String name) {
    Loading loading = from(Engine.POSTGRES, 10);
    loading.write(
        "CREATE TABLE {} (id int PRIMARY KEY, " + name + " int)", "INSERT INTO {} VALUES (1, 2)");
    assertThatThrownBy(loading::run).hasMessageContainingAll(name, "under rename");
    var unused = loading.config("{source: %s, rename: {%s: kept}}".formatted(cloud.t, name), "");
    loading.run();
    assertThat(cloud.sql("SELECT kept FROM {}")).containsExactly("2");
  }
}
