package dev.lockstep.contract;

import dev.lockstep.testing.Engine;
import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("postgres")
@Tag("duckdb")
@Tag("heavy")
class PostgresDuckDbIT extends PairingContract {
  @Override
  protected List<Engine> engines() {
    return List.of(Engine.POSTGRES, Engine.DUCKDB);
  }
}
