package dev.lockstep.connector.redis;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** What a URL says of a deployment. */
record RedisUrlSettings(Side side, Endpoint endpoint) {
  private static final int PORT = 6379;
  private static final Map<String, String> OPTIONS =
      new TreeMap<>(
          Map.of(
              "seeds",
              ".+",
              "role",
              "primary|replica",
              "master",
              ".+",
              "sentinel_password",
              ".*",
              "auth",
              "auth|adminauth",
              "cacert",
              ".+",
              "cert",
              ".+",
              "key",
              ".+",
              "verify",
              "full|ca|none",
              "timeout",
              "[1-9]\\d{0,5}"));

  /** Which node of a shard is read. */
  enum Role {
    AS_GIVEN,
    PRIMARY,
    REPLICA
  }

  RedisUrlSettings {
    endpoint
        .options()
        .forEach(
            (name, value) -> {
              String valid = OPTIONS.get(name);
              if (valid == null) {
                throw new LockstepException(
                    "the %s's URL has an unknown option. Choose from: %s"
                        .formatted(side, String.join(", ", OPTIONS.keySet())));
              }
              if (!value.matches(valid)) {
                throw new LockstepException(
                    "in the %s's URL, %s must be %s"
                        .formatted(
                            side,
                            name,
                            name.equals("timeout")
                                ? "a number of seconds"
                                : valid.equals(".+")
                                    ? "given a value"
                                    : valid.replace("|", " or ")));
              }
              if (name.matches("cacert|cert|key|verify") && !endpoint.scheme().equals("rediss")) {
                throw new LockstepException(
                    "the %s's URL has %s, which is for TLS. Begin it with rediss://"
                        .formatted(side, name));
              }
              if (name.matches("cacert|cert|key") && !Files.isReadable(Path.of(value))) {
                throw new LockstepException(
                    "cannot read %s, the %s's %s. Check the path".formatted(value, side, name));
              }
            });
  }

  Optional<String> option(String name) {
    return Optional.ofNullable(endpoint.options().get(name));
  }

  List<NodeAddress> seeds() {
    return Stream.concat(
            Stream.of(
                new NodeAddress(
                    StringUtils.strip(endpoint.host(), "[]"),
                    endpoint.port() == 0 ? PORT : endpoint.port())),
            option("seeds").stream()
                .flatMap(list -> Stream.of(list.split(",")))
                .map(seed -> NodeAddress.parse(seed.strip(), endpoint.host())))
        .distinct()
        .toList();
  }

  Role role() {
    return option("role")
        .map(role -> Role.valueOf(role.toUpperCase(Locale.ROOT)))
        .orElse(Role.AS_GIVEN);
  }

  boolean isEncrypted() {
    return endpoint.scheme().equals("rediss");
  }

  /**
   * For a connection that ends before its first reply, which is all that a failed handshake may
   * show.
   */
  String adviceOnTls() {
    return isEncrypted()
        ? ". Check that it speaks TLS, that its certificate names this host, and cacert, cert and"
            + " key in the URL"
        : ". If it needs TLS, begin its URL with rediss://";
  }

  Duration patience() {
    return Duration.ofSeconds(option("timeout").map(Long::parseLong).orElse(30L));
  }
}
