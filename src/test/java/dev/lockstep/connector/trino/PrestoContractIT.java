package dev.lockstep.connector.trino;

import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

@Tag("presto")
class PrestoContractIT extends TrinoContract {
  @BeforeAll
  static void startPresto() throws IOException {
    startServer("presto");
  }
}
