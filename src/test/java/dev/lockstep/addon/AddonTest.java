package dev.lockstep.addon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.connector.redis.RedisConnector;
import dev.lockstep.example.H2Connector;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import java.io.IOException;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddonTest {
  @Test
  void everyConnectorNamesAnAddonThatHasItsDriver() throws IOException {
    for (Connector connector : ServiceLoader.load(Connector.class)) {
      for (Library library :
          connector
              .library()
              .filter(
                  unused ->
                      !(connector instanceof RedisConnector || connector instanceof H2Connector))
              .stream()
              .toList()) {
        Addon addon = Addon.named(library.addon()).orElseThrow();
        assertThat(addon.className).isEqualTo(library.className());
        if (addon.artifactIds.isEmpty()) {
          assertThat(PinnedJar.of(addon))
              .extracting(PinnedJar::coordinates)
              .containsExactly(library.artifact());
        } else {
          assertThat(library.artifact()).contains(":" + addon.artifactIds.get(0) + ":");
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Linux, amd64, linux-amd64, postgres-linux-x86_64.txz",
    "Linux, aarch64, linux-arm64v8, postgres-linux-arm_64.txz",
    "Mac OS X, x86_64, darwin-amd64, postgres-darwin-x86_64.txz",
    "Mac OS X, aarch64, darwin-arm64v8, postgres-darwin-arm_64.txz"
  })
  void eachPlatformGetsItsOwnServer(
      String system, String processor, String platform, String binaries) {
    assertThat(
            Stream.of(
                "linux-amd64", "linux-arm64v8", "darwin-amd64", "darwin-arm64v8", "windows-amd64"))
        .filteredOn(
            each ->
                new PinnedJar(Addon.DEMO, "g:embedded-postgres-binaries-" + each + ":jar:1", "")
                    .runsOn(system, processor))
        .containsExactly(platform);
    assertThat(Addon.class.getResource("/" + binaries)).asString().contains(platform);
  }
}
