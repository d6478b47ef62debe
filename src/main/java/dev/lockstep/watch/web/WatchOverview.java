package dev.lockstep.watch.web;

import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.watch.WatchClient;
import java.util.List;
import java.util.Map;

/**
 * How a watch stands.
 *
 * @param acknowledged how many of its open findings are, by table
 * @param heldBytes the WAL that each side keeps for it
 */
record WatchOverview(
    String name,
    boolean running,
    WatchStatus status,
    Map<String, Long> acknowledged,
    Map<Side, Long> heldBytes) {
  /** A ledger that cannot be read is a reason why there is no verdict. */
  static WatchOverview of(Config config, Map<Side, Long> heldBytes) {
    try (WatchClient watch = new WatchClient(config)) {
      return new WatchOverview(
          config.name(),
          watch.isReporting(),
          watch.status(),
          watch.ledger().map(ledger -> ledger.findings().acknowledged()).orElse(Map.of()),
          heldBytes);
    } catch (LockstepException failure) {
      return new WatchOverview(
          config.name(),
          false,
          new WatchStatus(List.of(), Reason.Code.LEDGER_UNAVAILABLE.saying(failure.getMessage())),
          Map.of(),
          heldBytes);
    }
  }

  long acknowledged(TableStatus table) {
    return Math.min(table.open(), acknowledged.getOrDefault(table.table(), 0L));
  }
}
