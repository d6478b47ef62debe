package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Watching;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("watch")
@Tag("heavy")
class ManyTablesIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @Test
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
