package dev.lockstep.watch;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.TextRecords;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks a watch, which may be another process, for its verdict. It needs only the ledger. */
public final class WatchClient implements AutoCloseable {
  /**
   * Once a difference has answered a request, how long to wait for the list of them to be whole.
   */
  public static final Duration AFTER_DRIFT = Duration.ofSeconds(10);

  private static final long POLL_MILLIS = 100;

  private final Config config;
  private final @Nullable Ledger ledger;

  public WatchClient(Config config) {
    this.config = config;
    this.ledger = LedgerLocator.find(config).orElse(null);
  }

  public WatchStatus status() {
    WatchStatus status =
        ledger == null
            ? new WatchStatus(List.of(), null)
            : ledger.status(System.currentTimeMillis());
    return absence().map(status::withdrawn).orElse(status);
  }

  /** Whether a watch is there, and writing its status. */
  public boolean isReporting() {
    return ledger != null
        && isPresent()
        && Math.abs(System.currentTimeMillis() - ledger.reportedAt())
            <= Ledger.STALE_AFTER.toMillis();
  }

  /** Empty until a watch has started. */
  public Optional<Ledger> ledger() {
    return Optional.ofNullable(ledger);
  }

  public List<Finding> openFindings(String table) {
    return ledger == null
        ? List.of()
        : ledger.openFindings(table).stream().map(this::shown).toList();
  }

  /** A finding may be older than the config's {@code values: false}. */
  public Finding shown(Finding finding) {
    return config.shown(finding);
  }

  /**
   * Waits until every table's verdict covers all that has been committed by now. It gives up when
   * time runs out, when the watch dies, or {@code afterDrift} after a difference is confirmed. The
   * tables that have not answered are then unknown, or drifted if they have a finding.
   */
  public WatchStatus cutover(Duration timeout, Duration afterDrift, Consumer<String> notes)
      throws InterruptedException {
    if (ledger == null || absence().isPresent()) {
      return status();
    }
    long began = System.nanoTime();
    long patience = timeout.toNanos();
    long request = ledger.request(System.currentTimeMillis());
    for (String told = null; ; Thread.sleep(POLL_MILLIS)) {
      WatchStatus now = statusOrOutage();
      long waited = System.nanoTime() - began;
      if (now.tables().stream()
          .anyMatch(table -> table.verdict() == Verdict.DRIFTED && table.request() >= request)) {
        patience = Math.min(patience, waited + afterDrift.toNanos());
      }
      boolean whole =
          now.obstacle() == null
              && now.tables().stream()
                  .allMatch(
                      table ->
                          table.verdict() != Verdict.UNKNOWN
                              && table.request() >= request
                              && table.asOf() != null);
      // A job on a cluster is absent while it restarts, and comes back.
      boolean gone = !LedgerLocator.areShared(config) && absence().isPresent();
      if (whole || gone || waited >= patience) {
        return new WatchStatus(
            now.tables().stream()
                .map(
                    table ->
                        table.verdict() == Verdict.IN_SYNC && table.request() < request
                            ? table.withdrawn(
                                Reason.Code.REQUEST_PENDING.saying(
                                    "the job has not caught up with this request"))
                            : table)
                .toList(),
            now.obstacle());
      }
      String reason = Objects.toString(now.reason(), null);
      if (reason != null && !reason.equals(told)) {
        notes.accept("waiting: " + reason);
        TextRecords.overdue(now).forEach(notes);
        told = reason;
      }
    }
  }

  private WatchStatus statusOrOutage() {
    try {
      return status();
    } catch (UnavailableException away) {
      return new WatchStatus(List.of(), Reason.Code.LEDGER_UNAVAILABLE.saying(away.getMessage()));
    }
  }

  private boolean isPresent() {
    return LedgerLocator.areShared(config)
        ? requireNonNull(ledger).isAttended()
        : config.state().isClaimed();
  }

  /** Why no running watch can answer for this config, if none can. */
  private Optional<Reason> absence() {
    if (ledger == null || !isPresent()) {
      return Optional.of(
          Reason.Code.NOT_RUNNING.saying(
              ledger != null && LedgerLocator.areShared(config)
                  ? "watch is not running, or is restarting. Look at its job, or start it with"
                      + " lockstep watch"
                  : "watch is not running. Start it with lockstep watch"));
    }
    return ledger.scope().equals(config.scope())
        ? Optional.empty()
        : Optional.of(
            Reason.Code.CONFIG_CHANGED.saying(
                "the config's databases or tables have changed since watch started. Restart it"));
  }

  @Override
  public void close() {
    if (ledger != null) {
      ledger.close();
    }
  }
}
