package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.LocalMySql;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("watch")
class ManyTablesIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  /**
   * Among so many, definitions are read again only if the server shows that something was altered.
   */
  @Test
  @Tag("mysql")
  void aChangeThatBypassesTheBinlogIsNoticedAmongManyTables() throws IOException {
    Scratch source = db.scratch(Side.SOURCE);
    Scratch target =
        watch
            .keep(new LocalMySql(Engine.MYSQL_8_4, Servers.newFolder(), "--performance-schema=ON"))
            .create("shop");
    Stream.of(source, target)
        .forEach(
            side ->
                side.execute(
                    IntStream.range(0, 120)
                        .mapToObj(
                            n ->
                                "CREATE TABLE t%d (id int PRIMARY KEY, n int); INSERT INTO t%1$d VALUES (1, 1)"
                                    .formatted(n))
                        .toArray(String[]::new)));
    watch.set("target", target.url()).withoutPipeline().startInSync();
    watch.awaitCheckpoint();

    target.execute(
        "SET sql_log_bin = 0",
        "TRUNCATE t5",
        "ALTER TABLE t6 DROP COLUMN n",
        "ALTER TABLE t6 ADD COLUMN n int",
        "UPDATE t7 SET n = 2");
    source.execute("ALTER TABLE t8 ALTER COLUMN n TYPE int USING 3");

    watch.expect("missing t5 1", "changed t6 1 [n]", "changed t7 1 [n]", "changed t8 1 [n]");
  }

  @Test
  @Tag("heavy")
  void fiveHundredTablesAreOneJob() {
    db.both(
        "DO $$ BEGIN FOR n IN 1..500 LOOP EXECUTE format('CREATE TABLE t%s (id int PRIMARY KEY, n"
            + " int DEFAULT 0); INSERT INTO t%1$s SELECT generate_series(1, 20)', n); END LOOP; END"
            + " $$");
    db.source("CREATE PUBLICATION copy FOR ALL TABLES");
    db.target(
        "CREATE SUBSCRIPTION copy CONNECTION '"
            + db.url(Side.SOURCE)
            + "' PUBLICATION copy WITH (copy_data = false)",
        "DELETE FROM t17 WHERE id = 1");
    watch.start();
    assertThat(watch.expect("missing t17 1").total(TableStatus::sweptRows)).isEqualTo(10_000);
    db.source(
        "DO $$ BEGIN FOR n IN 1..500 LOOP EXECUTE format('UPDATE t%s SET n = 1', n); END LOOP; END"
            + " $$");
    db.target("INSERT INTO t500 VALUES (99)");
    assertThat(watch.expect("missing t17 1", "extra t500 99").tables()).hasSize(500);
    assertThat(
            db.query(
                Side.SOURCE, "SELECT 1 FROM pg_stat_activity WHERE application_name = 'lockstep'"))
        .hasSizeLessThan(20);
  }
}
