package dev.lockstep.watch;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.model.LoadProgress;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.report.TextRecords;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.notify.StatusAggregator;
import dev.lockstep.watch.progress.ProgressPoller;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The ledgers, the clocks and the log of a watch that really runs.
 *
 * @param ledger null for the doctor, who asks for no request
 */
public record LivePollerEnvironment(Config config, @Nullable Ledger ledger)
    implements ProgressPoller.Environment {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressPoller.class);

  /** Each look also shows, on a ledger's server, that the watch is running. */
  @Override
  public long newestRequest() {
    requireNonNull(ledger).attend();
    return ledger.newestRequest();
  }

  @Override
  public boolean isLagging() {
    return !requireNonNull(ledger).memo(StatusAggregator.LAGGING).isEmpty();
  }

  @Override
  public Map<String, LoadProgress> loadProgress() {
    return LedgerLocator.ofLoads(config).progressByTable();
  }

  @Override
  public Roster roster() {
    return requireNonNull(ledger).roster(config.scope());
  }

  @Override
  public void setRoster(Roster roster) {
    requireNonNull(ledger).setRoster(roster);
  }

  @Override
  public long millis() {
    return System.currentTimeMillis();
  }

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  @Override
  public void log(String change) {
    LOG.info("{}", TextRecords.printable(change));
  }
}
