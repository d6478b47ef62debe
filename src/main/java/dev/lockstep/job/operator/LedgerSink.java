package dev.lockstep.job.operator;

import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerEntry;
import dev.lockstep.watch.notify.Notification;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * Writes notices to the ledger, and those that are announced to its outboxes too. A checkpoint
 * waits for this sink alone, and so never for Kafka or for a terminal.
 */
public record LedgerSink(WatchSpec spec) implements Sink<Notification> {
  private static final int BATCH_ENTRIES = 1000;
  private static final long BATCH_MILLIS = 20;

  @Override
  public SinkWriter<Notification> createWriter(WriterInitContext context) {
    return new Writer(spec, context.getProcessingTimeService());
  }

  private static final class Writer implements SinkWriter<Notification> {
    private final WatchSpec spec;
    private final Ledger ledger;
    private final ProcessingTimeService timers;
    private final List<LedgerEntry> entries = new ArrayList<>();
    private final BitSet announced = new BitSet();

    Writer(WatchSpec spec, ProcessingTimeService timers) {
      this.spec = spec;
      this.ledger = spec.openLedger();
      this.timers = timers;
    }

    @Override
    public void write(Notification notice, Context element) {
      long now = timers.getCurrentProcessingTime();
      if (entries.isEmpty()) {
        var unused = timers.registerTimer(now + BATCH_MILLIS, due -> flush(false));
      }
      announced.set(entries.size(), notice instanceof Notification.Announced);
      entries.add(entry(notice, now));
      if (entries.size() == BATCH_ENTRIES) {
        flush(false);
      }
    }

    private LedgerEntry entry(Notification notice, long now) {
      if (notice instanceof Notification.Stored stored) {
        return stored.entry();
      }
      if (notice instanceof Notification.SweepOrdered ordered) {
        return LedgerEntry.of(ordered.order(), now);
      }
      OutputRecord event =
          notice instanceof Notification.Recorded recorded
              ? recorded.event()
              : ((Notification.Announced) notice).event();
      return LedgerEntry.of(event, spec.config().name(), now);
    }

    @Override
    public void flush(boolean endOfInput) {
      if (!entries.isEmpty()) {
        ledger.write(entries, announced, spec.outputs(), timers.getCurrentProcessingTime());
        entries.clear();
        announced.clear();
      }
    }

    /** What is not written yet is in no checkpoint, so it comes again. */
    @Override
    public void close() {
      ledger.close();
    }
  }
}
