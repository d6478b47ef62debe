package dev.lockstep.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.spec.MaxLoad;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepLimitsTest {
  @TempDir Path folder;

  private Config.SweepSettings read(String setting) throws IOException {
    return ConfigFile.read(
            Files.writeString(
                folder.resolve("a.yaml"),
                "name: a\nsource: mysql://h/a\ntarget: mysql://h/b\ntables: [t]\nsweep:\n  "
                    + setting),
            name -> null)
        .sweep();
  }

  @Test
  void theLimitsOfLoadAreANumberAMapOrOff() throws IOException {
    assertThat(read("max-load: 32").maxLoad())
        .isEqualTo(new MaxLoad(32, Duration.ofSeconds(10), 3));
    assertThat(read("max-load: {lag: 1m, slowdown: 2.5}").maxLoad())
        .isEqualTo(new MaxLoad(0, Duration.ofMinutes(1), 2.5))
        .isEqualTo(SweepLimits.maxLoad("lag = 1m, slowdown=2.5"));
    assertThat(read("max-load: Off").maxLoad()).isEqualTo(MaxLoad.OFF);
  }

  /** The first of January 2027 is a Friday. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "22:00-06:00 | 2027-01-01T22:00:00Z | true",
        "22:00-06:00 | 2027-01-02T05:59:59Z | true",
        "22:00-06:00 | 2027-01-02T06:00:00Z | false",
        "1:00 – 5:00 Asia/Tokyo | 2027-01-01T16:30:00Z | true",
        "1:00 – 5:00 Asia/Tokyo | 2027-01-01T02:00:00Z | false",
        "Fri 22:00-06:00 | 2027-01-02T01:00:00Z | true",
        "Fri 22:00-06:00 | 2027-01-01T01:00:00Z | false",
        "[01:00-02:00, Saturday-Mon 00:00-24:00] | 2027-01-04T23:59:00Z | true",
        "[01:00-02:00, Saturday-Mon 00:00-24:00] | 2027-01-05T00:00:00Z | false"
      })
  void aWindowHasItsDaysAndItsZone(String window, Instant moment, boolean open) throws IOException {
    assertThat(read("window: " + window).window().contains(moment.toEpochMilli())).isEqualTo(open);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "window: 10pm-6am | is not a window",
        "window: 22:00-06:00 Mars | is not a time zone",
        "window: [] | the list is empty",
        "window: Monkey 01:00-02:00 | is not a window",
        "max-load: 0 | is no limit of load",
        "max-load: {slowdown: 1} | is no limit of load",
        "max-load: {lag: 5} | not a length of time"
      })
  void mistakesAreNamed(String setting, String cause) {
    assertThatThrownBy(() -> read(setting))
        .hasMessageContaining("line 6")
        .hasMessageContaining(cause);
  }
}
