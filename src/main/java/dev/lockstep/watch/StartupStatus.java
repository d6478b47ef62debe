package dev.lockstep.watch;

import dev.lockstep.model.LoadProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.ledger.Outbox;
import java.util.function.Consumer;

/**
 * Says why there is no verdict while the job is yet to start, in the ledger and on the terminal.
 */
final class StartupStatus implements Consumer<String> {

  private final WatchSpec spec;

  /** The first reason goes only to the ledger, as the job prints it once it runs. */
  private Reason printed = Reason.STARTING;

  StartupStatus(WatchSpec spec) {
    this.spec = spec;
  }

  /** Takes back what an earlier run has said. */
  void begin() {
    say(Reason.STARTING);
    try (Ledger ledger = spec.openLedger()) {
      for (Outbox.Output output : Outbox.Output.values()) {
        if (spec.outputs().contains(output)) {
          ledger.outbox(output).dropStatuses();
        } else {
          ledger.outbox(output).removeUpTo(Long.MAX_VALUE);
        }
      }
    }
    for (TablePair pair : spec.loaded()) {
      LedgerLocator.ofLoads(spec.config())
          .setProgress(pair.id(), new LoadProgress(Position.NONE, "loading into BigQuery"));
    }
  }

  @Override
  public void accept(String waitingFor) {
    say(Reason.Code.STREAM_STARTING.saying(waitingFor));
  }

  private void say(Reason reason) {
    try (Ledger ledger = spec.openLedger()) {
      WatchStatus status = ledger.withdrawStatus(reason, System.currentTimeMillis());
      ledger.setScope(spec.config().scope());
      if (spec.terminal() != null && !reason.equals(printed)) {
        System.out.println(spec.terminal().render(status, spec.config().name()));
      }
      printed = reason;
    }
  }
}
