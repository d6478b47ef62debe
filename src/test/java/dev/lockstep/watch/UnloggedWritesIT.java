package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.LocalMySql;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writes that a session keeps out of the binlog. */
@Tag("watch")
@Tag("mysql")
@Tag("mariadb")
class UnloggedWritesIT {
  private static final String COLUMNS = "id int PRIMARY KEY, n int";

  @RegisterExtension final Watching watch = new Watching();
  private Scratch source;
  private Scratch target;

  private void copy(Engine engine, String... options) throws IOException {
    source = watch.db.scratch(Side.SOURCE);
    target = watch.keep(new LocalMySql(engine, Servers.newFolder(), options)).create("shop");
    Stream.of(source, target).forEach(side -> side.fill("t", COLUMNS, Stream.of("1, 0", "2, 0")));
    watch.set("target", target.url()).set("tables", "[t]").withoutPipeline();
  }

  private void unlogged(String statements) {
    target.execute("SET sql_log_bin = 0", statements);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL_8_4", "MARIADB"})
  void theCountersShowThemAndLoggedWritesCostNoSweep(Engine engine) throws IOException {
    copy(engine, "--performance-schema=ON");
    watch.startInSync();
    Stream.of(source, target)
        .forEach(side -> side.execute("INSERT INTO t VALUES (3, 0)", "UPDATE t SET n = 1"));
    watch.awaitCheckpoint();
    watch.stop();
    Stream.of(source, target).forEach(side -> side.execute("UPDATE t SET n = 0"));
    watch.start();
    assertThat(watch.expectInSync().total(TableStatus::sweptRows))
        .as("the rows of the first sweep")
        .isEqualTo(2);

    unlogged("DELETE FROM t WHERE id = 1");
    watch.expect("missing t 1");
    unlogged("UPDATE t SET n = 1 WHERE id = 2");
    watch.awaitOpenInKafka("missing t 1", "changed t 2 [n]");
    unlogged("TRUNCATE t");
    watch.expect("missing t 1", "missing t 2", "missing t 3");
    watch.stop();
    unlogged("DROP TABLE t; CREATE TABLE t (" + COLUMNS + "); INSERT INTO t VALUES (1, 0), (2, 0)");
    watch.start();
    watch.expect("missing t 3");
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL_8_4", "MARIADB"})
  void neitherAColumnAddedAnewNorResetCountersHideThem(Engine engine) throws IOException {
    copy(engine, "--performance-schema=ON");
    String reset = "TRUNCATE performance_schema.table_io_waits_summary_by_table";
    target.execute(reset);
    watch.startInSync();
    unlogged("DELETE FROM t WHERE id = 1; " + reset);
    watch.expect("missing t 1");
    unlogged("ALTER TABLE t DROP COLUMN n, ADD COLUMN n int, ALGORITHM = INSTANT");
    watch.expect("missing t 1", "changed t 2 [n]");
  }

  @Test
  void withNoCountersAVerdictIsAsOfASweep() throws IOException {
    copy(Engine.MARIADB);
    assertThat(Ran.lockstep("doctor", watch.file()).exits(0).out())
        .contains("sql_log_bin = 0", "as of the last sweep");
    watch.startInSync();
    unlogged("DELETE FROM t WHERE id = 1");
    Instant written = Instant.now();
    watch.awaitCheckpoint();
    assertThat(watch.status().asOf()).isBefore(written);
    watch.expect("missing t 1");
  }

  @Test
  void aSourceThatTakesNoWritesStillGetsAVerdictBehindAHeartbeat() throws IOException {
    copy(Engine.MYSQL_8_4);
    Stream.of(source, target)
        .forEach(
            side ->
                side.execute(
                    "CREATE TABLE beat " + Heartbeat.COLUMNS.replace("position", "\"position\"")));
    target.execute("SET GLOBAL super_read_only = ON");
    watch
        .set("source", target.url())
        .set("target", source.url())
        .set("heartbeat", "beat")
        .set("pipeline", null);
    watch.start();
    assertThat(watch.expectInSync().tables())
        .allMatch(table -> table.evidence() == Evidence.OVERTAKEN);
  }
}
