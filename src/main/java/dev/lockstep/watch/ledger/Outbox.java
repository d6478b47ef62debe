package dev.lockstep.watch.ledger;

import dev.lockstep.report.EnumSpelling;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * The records that one output is yet to get, oldest first. They are added in the transaction that
 * writes them to the ledger, and removed once delivered. So no output holds up the job, and none
 * misses a record while it is away.
 */
public final class Outbox {
  /** Where records go. The names are stored. */
  public enum Output {
    TERMINAL,
    KAFKA
  }

  /**
   * One record.
   *
   * @param sequence rises from record to record, and with the clock, so also if the ledger is lost
   * @param identity what it is about, and so its key in Kafka
   */
  public record Message(long sequence, String identity, String body) {}

  static final String TABLE =
      """
      CREATE TABLE IF NOT EXISTS outbox (output TEXT NOT NULL, sequence BIGINT NOT NULL, type TEXT NOT NULL,
        identity TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (output, sequence))\
      """;

  /** An output that is further behind than this gets only the last word on each subject. */
  private static final int MAX_HISTORY = 200_000;

  /** The same for statuses, which are large and soon worthless. */
  private static final int MAX_STATUSES = 100;

  private final LedgerConnection database;
  private final String output;

  Outbox(LedgerConnection database, Output output) {
    this.database = database;
    this.output = EnumSpelling.of(output);
  }

  /** Must be called in a transaction. */
  void add(List<LedgerEntry> entries, long now) {
    long last =
        database
            .query(
                "SELECT coalesce(max(sequence), 0) FROM outbox WHERE output = ?",
                row -> row.getLong(1),
                output)
            .get(0);
    long first = Math.max(last + 1, TimeUnit.MILLISECONDS.toNanos(now));
    database.batch(
        "INSERT INTO outbox VALUES (?, ?, ?, ?, ?)",
        IntStream.range(0, entries.size())
            .mapToObj(
                i ->
                    List.<Object>of(
                        output,
                        first + i,
                        entries.get(i).type(),
                        entries.get(i).identity(),
                        entries.get(i).announcedAs()))
            .toList());
  }

  public List<Message> oldest(int most) {
    return database.query(
        "SELECT sequence, identity, body FROM outbox WHERE output = ? ORDER BY sequence LIMIT ?",
        row -> new Message(row.getLong(1), row.getString(2), row.getString(3)),
        output,
        most);
  }

  /** Removes the records up to this one, which have been delivered. */
  public void removeUpTo(long sequence) {
    database.run("DELETE FROM outbox WHERE output = ? AND sequence <= ?", output, sequence);
  }

  public boolean holdsFindings() {
    return !database
        .query(
            "SELECT 1 FROM outbox WHERE output = ? AND type = 'finding' LIMIT 1",
            row -> true,
            output)
        .isEmpty();
  }

  /** An earlier run's verdicts would be taken for this one's. */
  public void dropStatuses() {
    database.run("DELETE FROM outbox WHERE output = ? AND type = 'status'", output);
  }

  /** Keeps the outbox of an output that stays away from growing without end. */
  void dropSuperseded() {
    database.run(
        """
        DELETE FROM outbox WHERE output = ? AND type = 'status' AND sequence < (
          SELECT sequence FROM outbox WHERE output = ? AND type = 'status' ORDER BY sequence DESC LIMIT 1 OFFSET ?)
        """,
        output,
        output,
        MAX_STATUSES);
    if (database
            .query("SELECT count(*) FROM outbox WHERE output = ?", row -> row.getLong(1), output)
            .get(0)
        > MAX_HISTORY) {
      database.run(
          """
          DELETE FROM outbox WHERE output = ? AND sequence IN (
            SELECT sequence FROM (
              SELECT sequence, row_number() OVER (PARTITION BY identity ORDER BY sequence DESC) AS age
              FROM outbox WHERE output = ?) AS words
            WHERE age > 1)
          """,
          output,
          output);
    }
  }
}
