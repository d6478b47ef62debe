package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          basedir        | /usr/                | 0       |    |
          basedir        | /usr/                | 600     |    | for 600 s
          basedir        | /rdsdbbin/mysql-8.4/ | 2592000 | 0  | at any time
          basedir        | /rdsdbbin/mysql-8.4/ | 0       | 2  | rds_set_configuration
          basedir        | /rdsdbbin/mysql-8.4/ | 600     | 72 |
          aurora_version | 3.08.0               | 2592000 |    | may not see
          version        | 8.0.42-azure         | 0       |    | the server parameter binlog_expire_logs_seconds
          version        | 8.0.42-azure         | 86400   |    |
          version        | 8.0.41-google        | 600     |    | the database flag
          """)
  void retentionIsReadWhereTheHostKeepsIt(
      String variable, String value, long seconds, Long hours, String warning) {
    Optional<String> advice =
        Hosting.of(Map.of(variable, value))
            .shortRetention(seconds, () -> Optional.ofNullable(hours));
    assertThat(advice.isPresent()).isEqualTo(warning != null);
    assertThat(advice.orElse("")).contains(requireNonNullElse(warning, ""));
  }

  @Test
  void noManagedServerIsToldToSetAGlobal() {
    assertThat(
            Stream.of(Hosting.values())
                .filter(hosting -> hosting.set("binlog_format", "ROW").contains("SET GLOBAL")))
        .containsExactly(Hosting.OWN);
  }
}
