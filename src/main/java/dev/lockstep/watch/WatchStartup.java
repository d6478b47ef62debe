package dev.lockstep.watch;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.report.RecordFormat;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.load.LoadContext;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The steps by which every watch starts, wherever its job runs: the doctor's checks, the claim on
 * its ledger, the slots and the topic, and then the job. A start that fails leaves no slot behind
 * that it made.
 *
 * <p>It holds the claim until it is closed. A watch in this process keeps it for as long as it
 * runs, and one on a cluster only until its job has taken over. For use by one thread.
 */
public final class WatchStartup implements AutoCloseable {
  public enum Host {
    THIS_PROCESS,
    CLUSTER,
    /** A cluster that runs this program itself, and runs it anew whenever it has failed over. */
    JOB_MANAGER
  }

  private static final long RETRY_MILLIS = 10_000;

  private final Config config;
  private final Host host;
  private final Consumer<String> notes;
  private StateDirectory.@Nullable Claim claim;
  private @Nullable Ledger ledger;

  public WatchStartup(Config config, Host host, Consumer<String> notes) {
    this.config = config;
    this.host = host;
    this.notes = notes;
  }

  /**
   * Takes every step, and returns what the submission gave.
   *
   * @param terminal the format in which records go to standard output, or null for none
   * @param prepare defines the job before anything is created on a server, and gives what submits
   *     it
   */
  public <T> T run(@Nullable RecordFormat terminal, Function<WatchSpec, Supplier<T>> prepare) {
    try (Stores stores = WatchStores.unbudgeted(config, 1)) {
      Doctor.Report report = examine(stores);
      WatchSpec spec = new WatchSpec(config, report.pairs(), report.streamed(), terminal);
      WatchResources resources = new WatchResources(config, stores, notes);
      try {
        claim = host == Host.THIS_PROCESS ? config.state().claim() : null;
        ledger = spec.openLedger();
        // After a failover, the job that is found running is this very one.
        boolean exclusive = host != Host.JOB_MANAGER;
        if (exclusive) {
          LedgerLocator.requireUnattended(config, ledger);
          // The cascades stay, since the streams need them for what they have yet to read.
          ledger.setRoster(ledger.roster(""));
        }
        StartupStatus notYet = new StartupStatus(spec);
        notYet.begin();
        if (host == Host.THIS_PROCESS) {
          ledger.attend();
        }
        report
            .at(DoctorAdvice.Level.WARNING)
            .forEach(warning -> notes.accept("warning: " + warning));
        Supplier<T> submit = prepare.apply(spec);
        if (exclusive) {
          spec.streamed().forEach(resources::requireFree);
        }
        resources.create(spec.streamed(), notYet);
        return submit.get();
      } catch (RuntimeException failure) {
        try (WatchStartup unused = this) {
          resources.undo();
        }
        throw failure;
      }
    }
  }

  /**
   * A JobManager whose program fails gives its job up, so there it waits for a server that is away.
   */
  private Doctor.Report examine(Stores stores) {
    Doctor.Report report = Doctor.examine(config, stores, host == Host.THIS_PROCESS);
    while (host == Host.JOB_MANAGER && !report.at(DoctorAdvice.Level.ERROR).isEmpty()) {
      report.at(DoctorAdvice.Level.ERROR).forEach(error -> notes.accept("waiting: " + error));
      LoadContext.CLOCK.sleep(RETRY_MILLIS);
      report = Doctor.examine(config, stores, false);
    }
    report.requireNoError();
    return report;
  }

  /** It is open from when the job is prepared. */
  public Ledger ledger() {
    return requireNonNull(ledger);
  }

  @Override
  public void close() {
    try (StateDirectory.Claim unusedClaim = claim;
        Ledger unusedLedger = ledger) {
      claim = null;
      ledger = null;
    }
  }
}
