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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A database in which a watch has made something. The ledger keeps these as JSON, under the names
 * of the components, so that {@code reset} finds them after the config has changed. It holds no
 * secret.
 *
 * @param locator see {@link Capture#locator}; null if the stream keeps nothing there
 * @param heartbeat the table in which it has a row, if any
 */
record ResourceLocation(
    Side side,
    String scheme,
    String host,
    int port,
    String database,
    @Nullable String user,
    @Nullable String locator,
    @Nullable String heartbeat) {
  private static final String MEMO = "sites";
  private static final ObjectMapper JSON = new ObjectMapper();

  static ResourceLocation of(Config config, Side side, @Nullable String locator) {
    Endpoint at = config.on(side);
    return new ResourceLocation(
        side,
        at.scheme(),
        at.host(),
        at.port(),
        at.database(),
        at.user(),
        locator,
        side == Side.SOURCE ? config.heartbeat() : null);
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

  /** Whether the config still has this database on this side. */
  boolean isIn(Config config) {
    Endpoint now = config.on(side);
    return now.host().equals(host) && now.port() == port && now.database().equals(database);
  }

  /**
   * A former database is tried with the side's present options, and its password if the user is the
   * same.
   */
  Endpoint endpoint(Config config) {
    Endpoint now = config.on(side);
    boolean sameKind = now.scheme().equals(scheme);
    return isIn(config)
        ? now
        : new Endpoint(
            scheme,
            host,
            port,
            database,
            user,
            sameKind && Objects.equals(now.user(), user) ? now.password() : null,
            sameKind ? now.options() : Map.of());
  }
}
