package dev.lockstep.job;

import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.ledger.Ledger;
import dev.lockstep.model.Finding;
import dev.lockstep.model.Status;
import dev.lockstep.model.Verdict;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks a watch, which may be another process, for its verdict. It needs only the state folder. */
public final class WatchClient implements AutoCloseable {
  private static final long POLL_MILLIS = 100;

  private final StateDirectory state;
  private final String scope;
  private final @Nullable Ledger ledger;

  public WatchClient(Config config) {
    this.state = config.state();
    this.scope = config.scope();
    this.ledger = Files.exists(state.ledger()) ? Ledger.open(state.ledger(), config.name()) : null;
  }

  public Status status() {
    Status status =
        ledger == null ? new Status(List.of(), null) : ledger.status(System.currentTimeMillis());
    return absence().map(status::withdrawn).orElse(status);
  }

  public List<Finding> openFindings(String table) {
    return ledger == null ? List.of() : ledger.openFindings(table);
  }

  /**
   * Waits until every table's verdict covers all that has been committed by now. If time runs out
   * or the watch dies first, the tables that have not answered are unknown.
   */
  public Status cutover(Duration timeout, Consumer<String> waitingFor) throws InterruptedException {
    if (ledger == null || absence().isPresent()) {
      return status();
    }
    long deadline = System.nanoTime() + timeout.toNanos();
    long request = ledger.request(System.currentTimeMillis());
    for (String told = null; ; Thread.sleep(POLL_MILLIS)) {
      Status now = status();
      Status answer =
          new Status(
              now.tables().stream()
                  .map(
                      table ->
                          table.verdict() == Verdict.UNKNOWN || table.request() >= request
                              ? table
                              : table.withdrawn("the job has not caught up with this request"))
                  .toList(),
              now.obstacle());
      boolean whole =
          answer.obstacle() == null
              && answer.tables().stream().noneMatch(table -> table.verdict() == Verdict.UNKNOWN);
      if (whole || absence().isPresent() || System.nanoTime() - deadline >= 0) {
        return answer;
      }
      String reason = now.reason();
      if (reason != null && !reason.equals(told)) {
        waitingFor.accept(reason);
        told = reason;
      }
    }
  }

  /** Why no running watch can answer for this config, if none can. */
  private Optional<String> absence() {
    if (ledger == null || !state.isClaimed()) {
      return Optional.of("watch is not running. Start it with lockstep watch");
    }
    return ledger.scope().equals(scope)
        ? Optional.empty()
        : Optional.of(
            "the config's databases or tables have changed since watch started. Restart it");
  }

  @Override
  public void close() {
    if (ledger != null) {
      ledger.close();
    }
  }
}
