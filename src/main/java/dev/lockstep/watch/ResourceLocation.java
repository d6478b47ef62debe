package dev.lockstep.watch;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.config.Config;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.watch.ledger.Ledger;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A database in which a watch has made something. The ledger keeps these as JSON, under the names
 * of the components, so that {@code reset} finds them after the config has changed. It holds no
 * secret.
 *
 * @param locator see {@link Capture#locator}; null if the stream keeps nothing there
 * @param heartbeat the table in which it has a row, if any
 * @param watch the name that those bear
 */
record ResourceLocation(
    Side side,
    String scheme,
    String host,
    int port,
    String database,
    @Nullable String user,
    @Nullable String locator,
    @Nullable String heartbeat,
    String watch) {
  private static final String MEMO = "sites";
  private static final ObjectMapper JSON = new ObjectMapper();

  static ResourceLocation of(Config config, Side side, int server, @Nullable String locator) {
    Endpoint at = config.on(side).servers().get(server);
    return new ResourceLocation(
        side,
        at.scheme(),
        at.host(),
        at.port(),
        at.database(),
        at.user(),
        locator,
        side == Side.SOURCE ? config.heartbeat() : null,
        config.nameOn(side, server));
  }

  /** Every server of both sides. */
  static List<ResourceLocation> configured(Config config) {
    return Stream.of(Side.values())
        .flatMap(
            side ->
                IntStream.range(0, config.on(side).servers().size())
                    .mapToObj(server -> of(config, side, server, null)))
        .toList();
  }

  static List<ResourceLocation> recorded(Ledger ledger) {
    String memo = ledger.memo(MEMO);
    try {
      return memo.isEmpty() ? List.of() : List.of(JSON.readValue(memo, ResourceLocation[].class));
    } catch (JsonProcessingException damaged) {
      throw new LockstepException(
          "the ledger's list of what the watch has made is damaged", damaged);
    }
  }

  void record(Ledger ledger) {
    ledger.putMemo(
        MEMO,
        JSON.valueToTree(
                Stream.concat(recorded(ledger).stream(), Stream.of(this)).distinct().toList())
            .toString());
  }

  /** Whether the config still has this database on this side, and under this name. */
  boolean isIn(Config config) {
    return serverIn(config)
        .filter(now -> config.nameOn(side, config.on(side).servers().indexOf(now)).equals(watch))
        .isPresent();
  }

  private Optional<Endpoint> serverIn(Config config) {
    return config.on(side).servers().stream()
        .filter(
            now -> now.host().equals(host) && now.port() == port && now.database().equals(database))
        .findFirst();
  }

  /**
   * A former database is tried with the side's present options, and its password if the user is the
   * same.
   */
  Endpoint endpoint(Config config) {
    Endpoint now = config.on(side).servers().get(0);
    boolean sameKind = now.scheme().equals(scheme);
    return serverIn(config)
        .orElseGet(
            () ->
                new Endpoint(
                    scheme,
                    host,
                    port,
                    database,
                    user,
                    sameKind && Objects.equals(now.user(), user) ? now.currentPassword() : null,
                    sameKind ? now.options() : Map.of()));
  }
}
