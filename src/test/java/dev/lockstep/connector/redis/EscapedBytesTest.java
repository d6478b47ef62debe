package dev.lockstep.connector.redis;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.report.TextRecords;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EscapedBytesTest {
  @Test
  void textStaysAsItIs() {
    assertThat(Stream.of("user:1", "App\\Models", "é ☃ 😀", ""))
        .allSatisfy(text -> assertThat(EscapedBytes.spell(EscapedBytes.of(text))).isEqualTo(text));
    assertThat(EscapedBytes.spell("a\tb\u00ff\\x41")).isEqualTo("a\\x09b\\xff\\x5cx41");
  }

  @Test
  void anyBytesAreReadBack() {
    Random random = new Random(1);
    String alphabet = "\\\\xx4f\t\0\u00c3\u00a9\u00e2\u0080\u00ae\u00ed\u00a0\u00f0\u009f\u0098$";
    for (int i = 0; i < 100_000; i++) {
      String bytes =
          random
              .ints(random.nextInt(9), 0, alphabet.length())
              .mapToObj(at -> alphabet.substring(at, at + 1))
              .collect(joining());
      assertThat(EscapedBytes.read(EscapedBytes.spell(bytes))).isEqualTo(bytes);
      assertThat(TextRecords.printable(EscapedBytes.spell(bytes)))
          .isEqualTo(EscapedBytes.spell(bytes));
    }
  }
}
