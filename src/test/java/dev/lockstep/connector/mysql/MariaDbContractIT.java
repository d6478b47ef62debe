package dev.lockstep.connector.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.contract.Sample;
import dev.lockstep.testing.Engine;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("mariadb")
@Tag("heavy")
class MariaDbContractIT extends MySqlContract {
  @Override
  protected Engine engine() {
    return Engine.MARIADB;
  }

  @Override
  List<Sample> ownSamples() {
    return List.of(
        Sample.of("varchar(9) COLLATE utf8mb4_nopad_bin", "", "a", "a ", "\uffff", "\ud83d\ude00"),
        Sample.of(
            "uuid",
            "00000000-0000-0000-0000-000000000000",
            "6ccd780c-baba-1026-9564-5b8c656024db",
            "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a00",
            "018f3c1e-7b2a-7c3d-8e4f-123456789abc"),
        Sample.of("inet6", "::", "::1", "2001:db8::", "::ffff:10.0.0.1"),
        Sample.of("inet4", "0.0.0.0", "10.0.0.0", "10.0.0.1"));
  }

  @Test
  void aRowWithAByteThatIsNoCharacterIsLeftWithTheReason() {
    String columns = "id int PRIMARY KEY, v varchar(9) CHARACTER SET cp1250";
    source.fill("t", columns, Stream.of("1, 'a'", "2, 'a'"));
    target.fill("t", columns, Stream.of("1, X'81'", "2, 'b'"));
    assertThat(Ran.between("repair", source, target, "--apply").exits(1).err())
        .contains("the key [1] is left", "Cannot convert");
    assertThat(target.query("SELECT hex(v) FROM t ORDER BY id")).containsExactly("81", "61");
  }
}
