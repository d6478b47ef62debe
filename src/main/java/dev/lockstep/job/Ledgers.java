package dev.lockstep.job;

import dev.failsafe.Failsafe;
import dev.lockstep.config.Config;
import dev.lockstep.ledger.Ledger;
import dev.lockstep.ledger.LoadLedger;
import dev.lockstep.ledger.Place;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import java.util.Optional;

/** Finds a config's ledgers: on their server if it names one, and otherwise in its state folder. */
final class Ledgers {
  private Ledgers() {}

  static boolean areShared(Config config) {
    return config.upkeep().ledger() != null;
  }

  static Place place(Config config) {
    Endpoint server = config.upkeep().ledger();
    return server == null
        ? Ledger.inFile(config.state().ledger())
        : new Place.OnServer(server, config.name());
  }

  static Ledger open(Config config) {
    return Ledger.open(place(config), config.name());
  }

  static Optional<Ledger> find(Config config) {
    return Ledger.find(place(config), config.name());
  }

  static LoadLedger ofLoads(Config config) {
    return areShared(config)
        ? new LoadLedger(place(config))
        : new LoadLedger(config.state().loads());
  }

  /** A server takes a moment to notice that a killed watch has gone. */
  static void requireUnattended(Config config, Ledger ledger) {
    if (Failsafe.with(Footprint.UNTIL_FREE).get(ledger::isAttended)) {
      throw new LockstepException(
          "another watch named '%s' is running on the ledger in %s. Stop it first, or give this one another name"
              .formatted(config.name(), place(config)));
    }
  }
}
