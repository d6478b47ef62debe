package dev.lockstep.watch.notify;

import dev.lockstep.config.Config;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.report.RecordFormat;
import dev.lockstep.watch.ledger.Outbox;
import java.util.List;

/** Prints the terminal's outbox. It may block for as long as nobody reads standard output. */
public record TerminalPrinter(Config config, RecordFormat format, Outbox outbox) {
  private static final int BATCH = 200;

  public void deliver() {
    for (List<Outbox.Message> batch = outbox.oldest(BATCH);
        !batch.isEmpty();
        batch = outbox.oldest(BATCH)) {
      for (Outbox.Message message : batch) {
        OutputRecord event = JsonRecords.readAnnounced(message.body());
        System.out.println(
            format.render(
                event instanceof Finding finding ? config.shown(finding) : event, config.name()));
      }
      outbox.removeUpTo(batch.get(batch.size() - 1).sequence());
    }
  }
}
