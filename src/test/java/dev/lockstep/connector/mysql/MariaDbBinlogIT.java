package dev.lockstep.connector.mysql;

import dev.lockstep.testing.Engine;
import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("mariadb")
class MariaDbBinlogIT extends BinlogContract {
  @Override
  Engine engine() {
    return Engine.MARIADB;
  }

  @Override
  List<String> compression() {
    return List.of("SET GLOBAL log_bin_compress = ON", "SET GLOBAL log_bin_compress = OFF");
  }

  @Override
  List<String> semiSynchronous() {
    return List.of(
        "SET GLOBAL rpl_semi_sync_master_enabled = ON",
        "SET GLOBAL rpl_semi_sync_master_enabled = OFF");
  }

  @Override
  String[] options() {
    return new String[] {
      "--rpl-semi-sync-master-wait-point=AFTER_SYNC",
      "--rpl-semi-sync-master-timeout=600000",
      "--skip-name-resolve"
    };
  }
}
