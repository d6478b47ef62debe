package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.emulator.Faults;
import dev.lockstep.emulator.Project;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("bigquery")
@Tag("heavy")
class BigQueryWatchIT {
  @RegisterExtension
  @Order(1)
  final Cloud cloud = new Cloud();

  @RegisterExtension
  @Order(2)
  final Watching watching = new Watching();

  private void source(String... statements) {
    Stream.of(statements).forEach(sql -> watching.db.source(sql.replace("{}", cloud.t)));
  }

  private void loadWith(String settings) {
    source(
        "CREATE TABLE {} (id bigint PRIMARY KEY, note text)",
        "INSERT INTO {} SELECT generate_series(10, 500, 10), 'old'");
    watching
        .set("target", null)
        .set("bigquery", cloud.section(settings))
        .set("billing", "{rounds-every: 1s}");
  }

  private void awaitRows(int count) {
    Waiting.untilAsserted(() -> assertThat(cloud.ids()).hasSize(count).doesNotHaveDuplicates());
  }

  @Test
  void newAndLateRowsAreLoadedAndDriftIsFound() {
    loadWith("every: 1s");
    watching.startInSync();
    source(
        "INSERT INTO {} VALUES (510), (15)",
        "UPDATE {} SET id = 25 WHERE id = 20",
        "UPDATE {} SET note = 'new' WHERE id = 30",
        "DELETE FROM {} WHERE id = 40");
    String[] drift = {
      "extra " + cloud.t + " 20", "changed " + cloud.t + " 30 [note]", "extra " + cloud.t + " 40"
    };
    watching.awaitOpenInKafka(drift);
    awaitRows(53);

    watching.stop();
    source("INSERT INTO {} VALUES (520), (5)");
    watching.start();
    watching.expect(drift);
    awaitRows(55);
    assertThat(watching.inKafka("finding")).hasSize(3);
  }

  @Test
  void driftIsRepairedAndNewColumnsAreAdded() {
    loadWith("every: 1s, repair: true");
    watching.startInSync();
    source("UPDATE {} SET note = 'new' WHERE id = 30", "DELETE FROM {} WHERE id = 40");
    Waiting.untilAsserted(
        () ->
            assertThat(watching.messages())
                .filteredOn(message -> message.value().contains("\"resolved\""))
                .hasSize(2));
    assertThat(cloud.sql("SELECT note FROM {} WHERE id IN (30, 40)")).containsExactly("new");
    source("ALTER TABLE {} ADD paid boolean", "INSERT INTO {} VALUES (510, 'x', true)");
    watching.expectInSync();
    assertThat(cloud.sql("SELECT id FROM {} WHERE paid")).containsExactly("510");
    assertThat(watching.inKafka("finding")).hasSize(4);
  }

  @Test
  void aRangeClosesAtItsBatchSizeAndNotAtACheckpoint() {
    Project project = cloud.emulated();
    loadWith("every: 1h, batch-size: 100");
    watching.start();
    Waiting.until("the stream is followed", () -> watching.status().verdict() == Verdict.IN_SYNC);
    project.queries.clear();
    project.loadJobs.clear();
    IntStream.range(0, 100).forEach(i -> source("INSERT INTO {} VALUES (" + (1000 + i) + ")"));
    Waiting.until("the range has landed", () -> project.rowsLoaded.get() == 150);
    assertThat(project.loadJobs).hasSize(1);
    assertThat(project.queries).as("new rows are not looked up").isEmpty();
  }

  @Test
  void aValueThatCannotBeHeldIsTheReasonUntilItIsMended() {
    loadWith("every: 1s");
    source("ALTER TABLE {} ADD day date");
    watching.startInSync();
    source("INSERT INTO {} VALUES (510, 'x', 'infinity')");
    watching.awaitUnknown("key id=510: BigQuery's DATE cannot hold the value of column day");
    source("UPDATE {} SET day = NULL WHERE id = 510");
    watching.expectInSync();
    awaitRows(51);
  }

  @Test
  void aCopyIsLoadedBesideATargetThroughKills() {
    Project project = cloud.emulated();
    watching.replicatedTable();
    watching.set("bigquery", cloud.section("every: 1s")).set("billing", "{rounds-every: 1s}");
    assertThat(watching.command("doctor").out())
        .contains("the table lockstep-test.shop.t, with 3 columns", "ready to watch");
    Launch first = watching.launch();
    watching.expectInSync();
    project.faults.at(Faults.Step.ACCEPTED, first::close);
    watching.db.source("INSERT INTO t (id) VALUES (101), (0)");
    assertThat(first.exit()).isEqualTo(137);
    watching.start();
    watching.expectInSync();
    awaitRows(102);
    watching.db.source("UPDATE t SET n = 1 WHERE id = 7");
    watching.expect("changed bigquery:public.t 7 [n]");
    watching.stop();
    assertThat(watching.command("reset", "--yes").exit()).isZero();
    assertThat(watching.command("status").exit()).isEqualTo(2);
    assertThat(watching.config().state().loads()).exists();
  }

  @Test
  void roundsAgainstACopyThatAnotherLoadsAreGatheredAndBudgeted() {
    Project project = cloud.emulated();
    source(
        "CREATE TABLE t (id bigint PRIMARY KEY, note text)",
        "INSERT INTO t SELECT generate_series(1, 50), 'old'");
    cloud.fill(
        "t", "id INT64; note STRING", IntStream.rangeClosed(1, 50).mapToObj(id -> id + ", 'old'"));
    watching
        .set("target", "'" + cloud.url() + "'")
        .set("rounds", "{grace: 100ms, max-lag: 1s}")
        .set("billing", "{rounds-every: 1000d, bytes-per-day: 35MiB}");
    project.queries.clear();
    watching.start();
    Waiting.until("the sweep is done", () -> watching.status().verdict() == Verdict.IN_SYNC);
    for (int id = 1; id <= 5; id++) {
      int written = id;
      source("UPDATE t SET note = 'old' WHERE id = " + id);
      Waiting.until(
          "it is in doubt", () -> watching.status().total(TableStatus::inDoubt) == written);
    }
    assertThat(project.queries).hasSize(1);
    watching.expectInSync();
    assertThat(project.queries).as("a sweep, and one round of five keys").hasSize(3);

    watching.stop();
    watching.start();
    assertThat(watching.cutover(Duration.ofMillis(1)).verdict()).isEqualTo(Verdict.UNKNOWN);
    watching.awaitUnknown("more than is left of the 35.0 MiB for 24 hours");
    assertThat(project.queries).hasSize(3);
  }

  @Test
  void bigQueryCanBeTheSource() {
    cloud.fill(cloud.t, "id INT64; note STRING", Stream.of("1, 'a'", "2, 'b'"));
    source(
        "CREATE TABLE {} (id bigint PRIMARY KEY, note text)",
        "INSERT INTO {} VALUES (1, 'a'), (2, 'wrong')");
    watching
        .set("source", "'" + cloud.url() + "'")
        .set("target", watching.db.url(Side.SOURCE))
        .set("tables", "[" + cloud.t + "]")
        .set("rounds", "{grace: 100ms, max-lag: 1s}")
        .set("billing", "{rounds-every: 1s}");
    watching.start();
    watching.expect(
        "changed "
            + (cloud.dataset.equals("shop") ? "" : cloud.dataset + ".")
            + cloud.t
            + " 2 [note]");
    source("UPDATE {} SET note = 'b' WHERE id = 2");
    watching.expectInSync();
  }

  /** Each writer takes a key and commits it after the other has committed greater ones. */
  @Test
  void writersThatCommitOutOfOrderRaiseNoFinding() {
    loadWith("every: 1s");
    source("CREATE SEQUENCE keys START 1000");
    watching.startInSync();
    Stream.of(0.01, 0.9)
        .map(
            pause ->
                CompletableFuture.runAsync(
                    () ->
                        source(
                            "DO $$ BEGIN FOR n IN 1..%d LOOP INSERT INTO {} VALUES (nextval('keys')); PERFORM pg_sleep(%s); COMMIT; END LOOP; END $$"
                                .formatted(pause < 0.1 ? 400 : 6, pause)),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    watching.expectInSync();
    awaitRows(456);
    assertThat(watching.inKafka("finding")).isEmpty();
  }
}
