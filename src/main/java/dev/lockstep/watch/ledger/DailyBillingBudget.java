package dev.lockstep.watch.ledger;

import dev.lockstep.model.ByteSizes;
import dev.lockstep.model.LockstepException;
import dev.lockstep.spi.BillingBudget;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * A watch's budget for any 24 hours. It is in the ledger, so all its tasks and restarts share it.
 */
public record DailyBillingBudget(LoadLedger ledger, long bytes, LongSupplier clock)
    implements BillingBudget {
  private static final long MINUTE = Duration.ofMinutes(1).toMillis();

  /** The refusal reads the same each time, so that a status stays steady. */
  @Override
  public long reserve(long estimate) {
    return ledger.transact(
        database -> {
          database.run(
              "DELETE FROM billed WHERE minute < ?",
              clock.getAsLong() / MINUTE - Duration.ofDays(1).toMinutes());
          long left =
              bytes
                  - database
                      .query("SELECT coalesce(sum(bytes), 0) FROM billed", row -> row.getLong(1))
                      .get(0);
          if (estimate > Math.max(0, left)) {
            throw new LockstepException(
                "the next query would bill more than is left of the %s for 24 hours. Raise billing.bytes-per-day, or wait"
                    .formatted(ByteSizes.print(bytes)));
          }
          add(database, clock.getAsLong() / MINUTE, estimate);
          return left;
        });
  }

  /** A refund is taken off the newest charges, so that it does not outlast them. */
  @Override
  public void settle(long estimate, long billed) {
    ledger.transact(
        database -> {
          long minute =
              database
                  .query(
                      "SELECT coalesce(max(minute), ?) FROM billed WHERE bytes >= ?",
                      row -> row.getLong(1),
                      clock.getAsLong() / MINUTE,
                      estimate)
                  .get(0);
          add(database, minute, billed - estimate);
          return true;
        });
  }

  private static void add(LedgerConnection database, long minute, long more) {
    database.run(
        "INSERT INTO billed VALUES (?, ?) ON CONFLICT (minute) DO UPDATE SET bytes = billed.bytes +"
            + " excluded.bytes",
        minute,
        more);
  }
}
