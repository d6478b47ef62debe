package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.testing.Watching;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A watch with tolerances, and the repair of what it finds. */
@Tag("postgres")
@Tag("watch")
class LeewayWatchIT {
  @RegisterExtension final Watching watch = new Watching();

  @Test
  void onlyGapsBeyondToleranceAreFindingsAndARepairResolvesThem() {
    watch.db.both("CREATE TABLE t (id int PRIMARY KEY, x float8, price numeric, tags int[])");
    watch.db.source("INSERT INTO t SELECT id, 1, 10, '{1,2}' FROM generate_series(1, 20) AS id");
    watch.db.subscribe("t");
    watch.db.target(
        "UPDATE t SET x = 1.25, price = 10.01, tags = '{2,1}' WHERE id = 1",
        "UPDATE t SET price = 10.02 WHERE id = 2");
    watch
        .set("tables", "[{source: public.t, tolerance: '0.25,price:0.01', unordered: [tags]}]")
        .start();
    watch.expect("changed t 2 [price]");
    watch.db.target(
        "UPDATE t SET x = 0.75 WHERE id = 3",
        "UPDATE t SET x = 0.7, tags = '{2,1}' WHERE id = 4",
        "DELETE FROM t WHERE id = 5",
        "INSERT INTO t VALUES (99)");
    watch.expect("changed t 2 [price]", "changed t 4 [x]", "missing t 5", "extra t 99");
    assertThat(Ran.lockstep("repair", watch.file(), "--findings").exits(1).statements())
        .filteredOn(sql -> sql.matches("(?s)(INSERT|UPDATE|DELETE).*"))
        .hasSize(4);
    Ran.lockstep("repair", watch.file(), "--findings", "--apply").exits(0);
    watch.expectInSync();
    watch.stop();
    assertThat(Ran.lockstep("repair", watch.file(), "--findings").exits(2).err())
        .contains("watch is not running");
  }
}
