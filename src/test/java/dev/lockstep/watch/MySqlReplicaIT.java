package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Waiting;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("mysql")
@Tag("watch")
class MySqlReplicaIT extends ReplicaContract {
  private static final String CHANGE =
      "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER ="
          + " 'root', GET_SOURCE_PUBLIC_KEY = 1";

  @Test
  void withGtids() throws IOException {
    replicate(Engine.MYSQL_8_4, CHANGE + ", SOURCE_AUTO_POSITION = 1");
    lagRaisesNoFindingAndDriftDoes();
  }

  @Test
  void noRepairOvertakesAReplicaThatCannotBeAskedOrReadsFromOneThatIsBehind() throws IOException {
    replicate(Engine.MYSQL_8_4, CHANGE, "--gtid-mode=OFF");
    Waiting.until("the rows are copied", () -> target.query("SELECT id FROM child").size() == 2);
    target.execute("STOP REPLICA", "CREATE USER mender", "GRANT ALL ON shop.* TO mender");
    source.execute("INSERT INTO t VALUES (101, 0, 'late')");
    Ran.lockstep(
            "repair",
            source.url(),
            "t",
            target.url().replace("root@", "mender@"),
            "t",
            "--apply",
            "--max-lag",
            "1s")
        .isRefused("REPLICATION CLIENT");

    Scratch other = watch.db.scratch(Side.TARGET);
    other.fill("t", "id int PRIMARY KEY, n bigint, note text", Stream.of("101, 0, 'late'"));
    Ran.between("repair", target, other, "--apply", "--max-lag", "1s")
        .isRefused("a replica that is not following");
    assertThat(target.query("SELECT count(*) FROM t")).containsExactly("100");
    assertThat(other.query("SELECT id FROM t")).containsExactly("101");
  }

  @Test
  @Tag("heavy")
  void withoutGtids() throws IOException {
    replicate(Engine.MYSQL_8_0, CHANGE, "--gtid-mode=OFF");
    lagRaisesNoFindingAndDriftDoes();
  }
}
