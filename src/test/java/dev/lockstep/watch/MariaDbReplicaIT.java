package dev.lockstep.watch;

import dev.lockstep.testing.Engine;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("mariadb")
@Tag("watch")
class MariaDbReplicaIT extends ReplicaContract {
  @Test
  void withGtids() throws IOException {
    replicate(
        Engine.MARIADB,
        "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = 'root',"
            + " MASTER_USE_GTID = slave_pos");
    lagRaisesNoFindingAndDriftDoes();
  }
}
