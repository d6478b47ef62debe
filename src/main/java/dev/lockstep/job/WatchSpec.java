package dev.lockstep.job;

import dev.lockstep.config.Config;
import dev.lockstep.converge.Rules;
import dev.lockstep.ledger.Ledger;
import dev.lockstep.model.Side;
import dev.lockstep.model.TablePair;
import dev.lockstep.report.Format;
import dev.lockstep.spi.Stores;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that the job's tasks need to know.
 *
 * @param streamed the sides that have a change stream
 * @param terminal the format in which records go to standard output, or null for none
 */
public record WatchSpec(
    Config config, List<TablePair> pairs, Set<Side> streamed, @Nullable Format terminal)
    implements Serializable {
  Stores openStores(int connections) {
    return Stores.open(config.source(), config.target(), connections);
  }

  Path ledgerFile() {
    return config.state().ledger();
  }

  Ledger openLedger() {
    return Ledger.open(ledgerFile(), config.name());
  }

  Rules rules() {
    Config.Rounds rounds = config.rounds();
    return new Rules(
        rounds.grace(),
        rounds.confirm(),
        rounds.maxLag(),
        rounds.maxOpen(),
        config.sweep().every(),
        config.sweep().unstreamedEvery(),
        config.values());
  }
}
