package dev.lockstep.watch.ledger;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.Finding;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.JsonRecords;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's findings as people look through them, and their acknowledgements. One of those names
 * the time at which its finding was written, so it lapses when the finding changes.
 */
public final class FindingQueries {
  /** {@code since} is when it was opened, changed or resolved. */
  public record Listed(
      String id, Finding finding, Instant since, @Nullable Acknowledgement acknowledgement) {}

  /** Why a finding needs no alarm. */
  public record Acknowledgement(String reason, Instant at) {}

  /**
   * What to list.
   *
   * @param table empty for all
   * @param key a part of a key's value, or {@code column=value} for all of it; empty for any
   */
  public record Search(Finding.State state, String table, String key, int offset, int limit) {}

  private static final int MAX_REASON = 1000;
  private static final String ITS_ACKNOWLEDGEMENT =
      "a.type = 'acknowledgement' AND a.identity = f.identity AND a.state = CAST(f.written_at AS"
          + " TEXT) AND f.type = 'finding' AND f.state = 'open'";

  private final LedgerConnection database;

  FindingQueries(LedgerConnection database) {
    this.database = database;
  }

  /** Short keys come first, so that numbers are in order and an exact match leads. */
  public List<Listed> list(Search search) {
    String[] pair = search.key().split("=", 2);
    String part = "%" + like(search.key()) + "%";
    String whole =
        pair.length < 2
            ? part
            : "%\"" + like(pair[0].strip()) + "\":\"" + like(pair[1].strip()) + "\"%";
    return database.query(
        """
        SELECT f.identity, f.body, f.written_at, a.body, a.written_at
        FROM entries f LEFT JOIN entries a ON %s
        WHERE f.type = 'finding' AND f.state = ? AND ? IN ('', f.table_name)
          AND (lower(%s) LIKE lower(?) ESCAPE '!' OR lower(%2$s) LIKE lower(?) ESCAPE '!')
        ORDER BY length(f.identity) - length(f.table_name), f.identity LIMIT ? OFFSET ?
        """
            .formatted(ITS_ACKNOWLEDGEMENT, database.place.searchable("f.identity")),
        row ->
            new Listed(
                row.getString(1),
                JsonRecords.readFinding(row.getString(2)),
                Instant.ofEpochMilli(row.getLong(3)),
                row.getString(4) == null
                    ? null
                    : new Acknowledgement(row.getString(4), Instant.ofEpochMilli(row.getLong(5)))),
        EnumSpelling.of(search.state()),
        search.table(),
        "%\"key\":{" + part,
        "%\"key\":{" + whole,
        search.limit(),
        search.offset());
  }

  /** The text as JSON spells it, in a pattern. */
  private static String like(String text) {
    return new String(JsonStringEncoder.getInstance().quoteAsString(text))
        .replaceAll("[!%_]", "!$0");
  }

  /** The id under which a finding of the watch with this name is listed. */
  public String idOf(Finding finding, String watch) {
    return database.place.stored(JsonRecords.identity(finding, watch));
  }

  public static boolean isReason(String text) {
    return !text.isBlank() && text.length() <= MAX_REASON && !text.contains("\0");
  }

  /** Returns false if no such finding is open. */
  public boolean acknowledge(String id, String reason, long now) {
    if (!isReason(reason)) {
      throw new LockstepException(
          "an acknowledgement needs a reason, of up to 1,000 characters of text");
    }
    return !database
        .query(
            """
            INSERT INTO entries (type, identity, table_name, state, body, written_at)
            SELECT 'acknowledgement', identity, table_name, CAST(written_at AS TEXT), ?, ? FROM entries
            WHERE type = 'finding' AND state = 'open' AND identity = ?
            ON CONFLICT (type, identity) DO UPDATE
            SET state = excluded.state, body = excluded.body, written_at = excluded.written_at
            RETURNING 1
            """,
            row -> true,
            reason.strip(),
            now,
            id)
        .isEmpty();
  }

  /** Returns false if the finding had no acknowledgement. */
  public boolean withdraw(String id) {
    return !database
        .query(
            "DELETE FROM entries WHERE type = 'acknowledgement' AND identity = ? RETURNING 1",
            row -> true,
            id)
        .isEmpty();
  }

  /** How many open findings are acknowledged, by table. */
  public Map<String, Long> acknowledged() {
    return database
        .query(
            "SELECT a.table_name, count(*) FROM entries a CROSS JOIN entries f WHERE "
                + ITS_ACKNOWLEDGEMENT
                + " GROUP BY 1",
            row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  void dropLapsedAcknowledgements() {
    database.run(
        "DELETE FROM entries AS a WHERE a.type = 'acknowledgement' AND NOT EXISTS (SELECT 1 FROM"
            + " entries f WHERE "
            + ITS_ACKNOWLEDGEMENT
            + ")");
  }
}
