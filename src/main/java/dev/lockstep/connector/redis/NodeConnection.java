package dev.lockstep.connector.redis;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import io.lettuce.core.api.StatefulRedisConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** A connection to one database of one node. Safe for use by several threads. */
final class NodeConnection implements AutoCloseable {
  /** What a node says of itself to anyone. */
  record Hello(String server, int major, int minor, String mode) {
    boolean isSentinel() {
      return mode.equals("sentinel");
    }

    boolean isCluster() {
      return mode.equals("cluster");
    }

    boolean isValkey() {
      return server.equals("valkey");
    }

    /** Whether it has PEXPIRETIME. */
    boolean tellsExpiryTimes() {
      return major >= 7;
    }

    boolean expiresFields() {
      return isValkey() ? major >= 9 : major * 100 + minor >= 704;
    }

    boolean sparesIdleTimes() {
      return major * 100 + minor >= 702;
    }
  }

  private final RedisUrlSettings settings;
  private final NodeAddress address;
  private final StatefulRedisConnection<String, String> connection;
  private final Hello hello;

  NodeConnection(
      RedisUrlSettings settings,
      RedisConnectionFactory connectionFactory,
      NodeAddress address,
      int database) {
    this.settings = settings;
    this.address = address;
    this.connection = connectionFactory.connect(address);
    try {
      this.hello = logIn();
      prepare(database);
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  /** Sentinels have a login of their own, or none, and a seed may be either kind of server. */
  private Hello logIn() {
    Endpoint endpoint = settings.endpoint();
    RedisCall login =
        endpoint.currentPassword() == null
            ? null
            : RedisCall.of(
                Stream.of(
                        settings.option("auth").orElse("auth"),
                        endpoint.user(),
                        endpoint.currentPassword())
                    .filter(Objects::nonNull)
                    .map(EscapedBytes::of)
                    .toArray(String[]::new));
    RedisCall greeting = RedisCall.of("HELLO", "2");
    run(Stream.of(login, greeting).filter(Objects::nonNull).toList());
    if (greeting.hasError()) {
      settings
          .option("sentinel_password")
          .ifPresent(
              password -> run(List.of(RedisCall.of("AUTH", EscapedBytes.of(password)), greeting)));
    }
    Hello said = greeting.hasError() ? null : hello(RedisCall.pairs(greeting.reply()));
    // The server's own words might quote the password.
    if (login != null && login.hasError() && (said == null || !said.isSentinel())) {
      throw new LockstepException(
          this
              + " refused the login: "
              + (login.failed("WRONGPASS")
                  ? "wrong password or user name, or the user is disabled"
                  : login.failed("ERR unknown")
                      ? "it has no such command"
                      : login.failed("DENIED")
                          ? "it is in protected mode"
                          : "it has no password set"));
    }
    if (said == null) {
      throw new LockstepException(
          greeting.failed("NOAUTH")
              ? this + " needs a password. Give one"
              : this
                  + " does not answer as Redis 6 or newer does: "
                  + EscapedBytes.spell(EscapedBytes.of(greeting.error())));
    }
    return said;
  }

  private static Hello hello(Map<String, Object> fields) {
    String[] version = (fields.get("version") + ".0").split("\\.", -1);
    return new Hello(
        String.valueOf(fields.get("server")),
        NumberUtils.toInt(version[0]),
        NumberUtils.toInt(version[1]),
        String.valueOf(fields.get("mode")));
  }

  private void prepare(int database) {
    if (hello.isCluster() && settings.role() == RedisUrlSettings.Role.REPLICA) {
      var unused = ask("READONLY").reply();
    }
    if (database != 0) {
      RedisCall select = ask("SELECT", Integer.toString(database));
      if (select.failed("NOPERM")) {
        throw new LockstepException(
            "the user may not SELECT on "
                + this
                + ", so only db0 can be seen. Grant +select, or end the URL with /0");
      }
      var unused = select.reply();
    }
    if (hello.sparesIdleTimes() && !hello.isSentinel()) {
      // Reading every key would make them all recent to the eviction policy. A refusal costs no
      // more than that.
      ask("CLIENT", "NO-TOUCH", "ON");
    }
  }

  Hello hello() {
    return hello;
  }

  Duration patience() {
    return settings.patience();
  }

  boolean isOpen() {
    return connection.isOpen();
  }

  CommandBatch send(List<RedisCall> calls) {
    CommandBatch batch = new CommandBatch(this, calls);
    connection.dispatch(batch);
    return batch;
  }

  void run(List<RedisCall> calls) {
    send(calls).await();
  }

  @CanIgnoreReturnValue
  RedisCall ask(String... words) {
    RedisCall call = RedisCall.of(words);
    run(List.of(call));
    return call;
  }

  /** The fields of a section of INFO. */
  Map<String, String> info(String section) {
    return fields(ask("INFO", section));
  }

  static Map<String, String> fields(RedisCall info) {
    return info.bytes()
        .lines()
        .filter(line -> line.contains(":"))
        .collect(
            toMap(
                line -> StringUtils.substringBefore(line, ':'),
                line -> StringUtils.substringAfter(line, ':'),
                (first, second) -> first));
  }

  /** Gives the connection up, since late replies may still come. */
  UnavailableException lost(@Nullable String why, Throwable cause) {
    close();
    return new UnavailableException(
        "cannot reach %s: %s%s"
            .formatted(
                this,
                requireNonNullElse(why, "the connection was lost"),
                hello == null ? settings.adviceOnTls() : ""),
        cause);
  }

  @Override
  public void close() {
    var unused = connection.closeAsync();
  }

  @Override
  public String toString() {
    return "the " + settings.side() + " at " + address;
  }
}
