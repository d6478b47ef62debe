package dev.lockstep.job;

import dev.lockstep.testing.Engine;
import java.io.IOException;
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
  void withoutGtids() throws IOException {
    replicate(Engine.MYSQL_8_0, CHANGE, "--gtid-mode=OFF");
    lagRaisesNoFindingAndDriftDoes();
  }
}
