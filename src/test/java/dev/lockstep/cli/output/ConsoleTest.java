package dev.lockstep.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsoleTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "the source (mysql://r@127.0.0.1:3306/shop): SELECT command denied to user 'r'@'localhost'"
            + " for table 't'",
        "the source (mysql://r@[::1]:3306/shop) refused the login: Access denied for user"
            + " 'r'@'localhost'",
        "Give the reader's options in the URL, as in duckdb:///file.csv?delim=;&encoding=latin-1"
      })
  void aMessageWithNoSecretStaysWhole(String message) {
    assertThat(Console.safe(message)).isEqualTo(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "no table mysql://r:hunter2@db:3306/shop",
        "no table mysql://r@corp:hunter2@db/shop",
        "no table mysql://r:123/hunter2@db/shop",
        "no table postgresql://db/shop?sslmode=require&odd=hunter2",
        "no table jdbc:h2:./shop;ODD=hunter2"
      })
  void aMisplacedUrlLosesItsSecrets(String message) {
    assertThat(Console.safe(message)).doesNotContain("hunter2").contains("shop");
  }
}
