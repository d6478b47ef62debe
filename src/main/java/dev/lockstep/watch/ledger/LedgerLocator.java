package dev.lockstep.watch.ledger;

import dev.lockstep.config.Config;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.spi.replication.SessionRelease;
import java.util.Optional;

/** Finds a config's ledgers: on their server if it names one, and otherwise in its state folder. */
public final class LedgerLocator {

  private LedgerLocator() {}

  public static boolean areShared(Config config) {
    return config.operations().ledger() != null;
  }

  public static LedgerLocation place(Config config) {
    Endpoint server = config.operations().ledger();
    return server == null
        ? Ledger.inFile(config.state().ledger())
        : new LedgerLocation.OnServer(server, config.name());
  }

  public static Ledger open(Config config) {
    return Ledger.open(place(config), config.name());
  }

  public static Optional<Ledger> find(Config config) {
    return Ledger.find(place(config), config.name());
  }

  public static LoadLedger ofLoads(Config config) {
    return areShared(config)
        ? new LoadLedger(place(config))
        : new LoadLedger(config.state().loads());
  }

  public static void requireUnattended(Config config, Ledger ledger) {
    if (SessionRelease.staysHeld(ledger::isAttended)) {
      throw new LockstepException(
          "another watch named '%s' is running on the ledger in %s. Stop it first, or give this one another name"
              .formatted(config.name(), place(config)));
    }
  }
}
