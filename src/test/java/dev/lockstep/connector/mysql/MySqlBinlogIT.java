package dev.lockstep.connector.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Stores;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.testing.Changes;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("mysql")
class MySqlBinlogIT extends BinlogContract {
  @Override
  Engine engine() {
    return Engine.MYSQL_8_4;
  }

  @Override
  List<String> compression() {
    return List.of(
        "SET GLOBAL binlog_transaction_compression = ON",
        "SET GLOBAL binlog_transaction_compression = OFF");
  }

  @Override
  List<String> semiSynchronous() {
    return List.of(
        "SET GLOBAL rpl_semi_sync_source_enabled = ON",
        "SET GLOBAL rpl_semi_sync_source_enabled = OFF");
  }

  @Override
  String[] options() {
    return new String[] {
      "--tls-version=TLSv1.3",
      "--plugin-load=semisync_source.so",
      "--rpl-semi-sync-source-timeout=600000"
    };
  }

  @Test
  void anEditOfJsonLeavesItUnknown() {
    db.execute(
        "SET binlog_row_value_options = PARTIAL_JSON",
        "UPDATE t SET n = 1, doc = JSON_REPLACE(doc, '$.a', 'y')",
        "UPDATE t SET doc = '[]'");
    assertThat(told(changes.take())).containsExactly("1,1,old,?", "1,1,old,[]");
  }

  @Test
  void aTaggedGtidIsRead() {
    db.execute("SET gtid_next = 'AUTOMATIC:admin'", "INSERT INTO t (id) VALUES (2)");
    assertThat(told(changes.take())).containsExactly("2,5,null,null");
  }

  @Test
  void tlsOptionsReachQueriesAndTheStream() {
    db.execute("CREATE USER secure IDENTIFIED BY 'x' REQUIRE SSL", "GRANT ALL ON *.* TO secure");
    String url = db.url().replace("root@", "secure:x@");
    Scratch verified =
        new Scratch(
            engine(),
            db.name(),
            url + "?ssl-mode=VERIFY_CA&ssl-ca=" + server.data().resolve("ca.pem"),
            db.connections());
    try (Stores stores = verified.against(verified);
        Changes secure = new Changes(verified, stores.source(), changes.cursor(), "t")) {
      db.execute("DELETE FROM t");
      assertThat(told(secure.take())).containsExactly("-1");
    }
    Map.of(
            "?ssl_ca=" + server.data().resolve("client-cert.pem"),
            "TLS failed",
            "?sslMode=VERIFY_IDENTITY&ssl-ca=" + server.data().resolve("ca.pem"),
            "TLS failed",
            "?sslmode=disable",
            "refused the login",
            "?sslmod=REQUIRED",
            "unknown option sslmod")
        .forEach(
            (options, cause) -> {
              MySqlDriver refusing = new MySqlDriver(Side.SOURCE, Endpoint.parse(url + options));
              try (Database database = new Database(refusing, 1)) {
                assertThatThrownBy(() -> ServerVersion.of(database))
                    .as(options)
                    .hasMessageContaining(cause);
              }
              assertThatThrownBy(() -> new BinlogDump(refusing, "", 4).close())
                  .as(options)
                  .isInstanceOfAny(SQLException.class, LockstepException.class);
            });
  }
}
