package dev.lockstep.load;

import static dev.lockstep.emulator.Faults.refusing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.cli.Ran;
import dev.lockstep.emulator.Faults;
import dev.lockstep.emulator.Project;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Loading;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each row lands once, whatever fails and wherever. */
@Tag("bigquery")
class FaultsIT {

  @RegisterExtension final Cloud cloud = new Cloud();
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;
  private Loading loading;
  private Project project;
  private Faults faults;

  @BeforeEach
  void threeRanges() {
    project = cloud.emulated();
    faults = project.faults;
    loading = new Loading(scratches.on(Engine.POSTGRES), cloud, folder);
    loading.table(30);
    var unused = loading.config("batch-size: 10");
  }

  @AfterEach
  void everyFaultWasMetAndEveryRowIsThereOnce() {
    if (loading != null) {
      assertThat(faults.allMet()).isTrue();
      loading.assertLoadedOnce();
    }
  }

  private static Runnable waitingFor(CountDownLatch latch) {
    return () -> Waiting.until("the test lets go", () -> latch.getCount() == 0);
  }

  @Test
  void anAcceptedJobIsAnsweredWith503() {
    faults.at(Faults.Step.ACCEPTED, refusing(503, "backendError"));
    loading.run();
    assertThat(project.loadJobs)
        .hasSize(3)
        .allMatch(id -> id.matches("lockstep_t_\\p{XDigit}{16}_r[123]_a1"));
  }

  /** The accepted job is not found at first, so its range is uploaded again. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void a409SaysNothingOfWhetherTheJobLanded(boolean lands) {
    faults.at(Faults.Step.RUN_LOAD, lands ? Faults::none : refusing(500, "backendError"));
    faults.at(Faults.Step.OPEN_UPLOAD, Faults::none, Faults::none, Faults::none, Faults::none);
    faults.at(
        Faults.Step.ACCEPTED,
        () -> {
          faults.at(Faults.Step.LOOK_AT_JOB, refusing(404, "notFound"));
          refusing(503, "backendError").run();
        });
    loading.run();
    assertThat(project.loadJobs).hasSize(lands ? 3 : 4);
  }

  @Test
  void anUploadTimesOutAndLandsAfterItsRetry() throws IOException {
    CountDownLatch retried = new CountDownLatch(1);
    CountDownLatch awake = new CountDownLatch(1);
    faults.at(
        Faults.Step.TAKE_CHUNK,
        () -> {
          waitingFor(retried).run();
          awake.countDown();
        });
    faults.at(
        Faults.Step.ACCEPTED,
        () -> {
          retried.countDown();
          waitingFor(awake).run();
        });
    Files.writeString(
        folder.resolve("load.yaml"),
        Files.readString(folder.resolve("load.yaml"))
            .replace("batch-size", "timeout: 2s, batch-size"));
    loading.run();
    assertThat(project.loadJobs).hasSize(3);
  }

  @Test
  void rateLimitsAreWaitedOut() {
    faults.at(
        Faults.Step.OPEN_UPLOAD,
        refusing(403, "rateLimitExceeded"),
        refusing(429, "rateLimitExceeded"));
    faults.at(Faults.Step.RUN_LOAD, refusing(403, "rateLimitExceeded"));
    loading.run();
    assertThat(project.loadJobs).hasSize(4);
  }

  @Test
  void aFailedJobIsInTheLedgerUntilCheckRetriesIt() {
    faults.at(Faults.Step.RUN_LOAD, refusing(400, "invalid"));
    Ran run = loading.expect(2, "run");
    assertThat(run.err()).contains("_a1 failed: A fault that the test planted");
    assertThat(run.records())
        .extracting(record -> record.path("state").asText())
        .containsExactlyInAnyOrder("failed", "loaded", "loaded", "");
    assertThat(cloud.ids()).hasSize(20);
    assertThat(loading.expect(2, "sync").out()).contains("a range is not loaded");
    assertThat(loading.expect(0, "check").records().get(0).path("job_id").asText()).endsWith("_a2");
  }

  @ParameterizedTest
  @EnumSource(
      names = {"CREATE_TABLE", "PATCH_TABLE", "OPEN_UPLOAD", "TAKE_CHUNK", "ACCEPTED", "RUN_LOAD"})
  void theLoaderIsKilled(Faults.Step step) {
    killAt(step, "run");
    loading.write("INSERT INTO {} VALUES (5), (1000)");
    loading.run();
    // A job of the killed run's may have landed only now, without the row that came after it.
    loading.run();
  }

  /** The server goes on with the request once the process is dead. */
  private void killAt(Faults.Step step, String command, String... options) {
    CompletableFuture<Launch> launch = new CompletableFuture<>();
    faults.at(step, () -> launch.join().close());
    launch.complete(loading.start(command, options));
    assertThat(launch.join().exit()).as("%s", launch.join()).isEqualTo(137);
  }

  @Test
  void theLoaderIsKilledWhileItsLateRowsAreOnTheirWay() {
    loading.run();
    loading.write("INSERT INTO {} VALUES (5), (155)");
    killAt(Faults.Step.TAKE_CHUNK, "run");
    loading.run();
  }

  @Test
  void aRepairThatFailsHalfwayChangesNothingAndOneThatIsKilledIsFinished() {
    loading.run();
    loading.write("UPDATE {} SET note = 'new' WHERE id = 20", "DELETE FROM {} WHERE id = 300");
    faults.at(Faults.Step.MID_TRANSACTION, refusing(400, "invalidQuery"));
    loading.expect(1, "sync", "--checksum", "--repair");
    assertThat(cloud.ids()).hasSize(30);
    killAt(Faults.Step.MID_TRANSACTION, "check");
    loading.run();
    assertThat(loading.diff().verdict()).isEqualTo(DiffSummary.Outcome.EQUAL);
  }

  @Test
  void runsThatOverlapTakeTurns() {
    List<Launch> launches = Stream.of("run", "run", "check").map(loading::start).toList();
    assertThat(launches).allSatisfy(launch -> assertThat(launch.exit()).as("%s", launch).isZero());
    assertThat(project.loadJobs).hasSize(3);
  }

  /** A task that cannot describe its table fails, and Flink starts all of them again. */
  @Test
  void flinkRestartsTheJobHalfway() throws IOException {
    loading.write("CREATE TABLE u (id int PRIMARY KEY)", "INSERT INTO u VALUES (1)");
    Path file = loading.config("t, u", "batch-size: 10");
    Path flink = Files.createDirectory(folder.resolve("flink"));
    Files.writeString(
        flink.resolve("config.yaml"),
        Files.readString(Watching.FLINK_CONF.resolve("config.yaml"))
            .replace("parallelism.default: 2", "parallelism.default: 1"));
    // The first job of t hides u. After the restart, a look at one of t's jobs brings it back.
    faults.at(
        Faults.Step.ACCEPTED,
        () -> loading.write("ALTER TABLE u RENAME TO hidden"),
        Faults::none,
        () ->
            faults.at(
                Faults.Step.LOOK_AT_JOB, () -> loading.write("ALTER TABLE hidden RENAME TO u")));
    Ran run = Ran.lockstep("load", "run", file, "--flink-conf", flink);
    assertThat(run.exit()).as("%s", run).isZero();
    assertThat(run.err().lines().filter(line -> line.startsWith("sending")))
        .containsExactly("sending 4 ranges");
    assertThat(project.loadJobs).hasSize(4);
    assertThat(cloud.sql("SELECT id FROM {u}")).containsExactly("1");
  }

  @Test
  void anotherAccountsJobIsNotTakenForAbsent() {
    faults.at(Faults.Step.ACCEPTED, project::changeAccount);
    assertThatThrownBy(loading::run)
        .hasMessageContainingAll(
            "lockstep-test:europe-north1.lockstep_t_", "BigQuery Resource Viewer");
    project.seesAllJobs = true;
    loading.run();
    assertThat(project.loadJobs).hasSize(3);
  }
}
