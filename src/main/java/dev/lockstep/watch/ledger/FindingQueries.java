package dev.lockstep.watch.ledger;

import static java.util.stream.Collectors.toMap;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.Finding;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.JsonRecords;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's findings as people look through them, and their acknowledgements. One of those names
 * the time at which its finding was written, so it lapses when the finding changes.
 */
public final class FindingQueries {
  public record Listed(String id, Finding finding, @Nullable Acknowledgement acknowledgement) {}

  /** Some of the findings that match, and how many do in all. */
  public record Page(List<Listed> findings, long total) {
    public static final Page EMPTY = new Page(List.of(), 0);
  }

  /** Why a finding needs no alarm. */
  public record Acknowledgement(String reason, Instant at) {}

  /**
   * What to list.
   *
   * @param table empty for all
   * @param key as {@link KeySearch} takes it; empty for any
   * @param acknowledged null for both those that are and those that are not
   */
  public record Search(
      Finding.State state,
      String table,
      String key,
      @Nullable Boolean acknowledged,
      int offset,
      int limit) {}

  private static final int MAX_REASON = 1000;
  private static final String ITS_ACKNOWLEDGEMENT =
      "a.type = 'acknowledgement' AND a.identity = f.identity AND a.state = CAST(f.written_at AS"
          + " TEXT) AND f.type = 'finding' AND f.state = 'open'";

  private final LedgerConnection database;

  FindingQueries(LedgerConnection database) {
    this.database = database;
  }

  /** Short keys come first, so that numbers are in order and an exact match leads. */
  public Page list(Search search) {
    String from =
        " FROM entries f LEFT JOIN entries a ON "
            + ITS_ACKNOWLEDGEMENT
            + " WHERE f.type = 'finding' AND f.state = ? AND ? IN ('', f.table_name)"
            + (search.acknowledged() == null
                ? ""
                : search.acknowledged() ? " AND a.type IS NOT NULL" : " AND a.type IS NULL");
    String order = " ORDER BY length(f.identity) - length(f.table_name), f.identity";
    String select = "SELECT f.identity, f.body, f.written_at, a.body, a.written_at" + from;
    String state = EnumSpelling.of(search.state());
    if (search.key().isBlank()) {
      return new Page(
          database.query(
              select + order + " LIMIT ? OFFSET ?",
              FindingQueries::listed,
              state,
              search.table(),
              search.limit(),
              search.offset()),
          database
              .query("SELECT count(*)" + from, row -> row.getLong(1), state, search.table())
              .get(0));
    }
    KeySearch wanted = new KeySearch(search.key());
    List<String> ids =
        database
            .query(
                "SELECT f.identity, " + database.place.keyHolder() + from + order,
                row ->
                    wanted.matches(JsonRecords.readKey(row.getString(2))) ? row.getString(1) : "",
                state,
                search.table())
            .stream()
            .filter(id -> !id.isEmpty())
            .toList();
    return new Page(
        ids.stream()
            .skip(search.offset())
            .limit(search.limit())
            .flatMap(
                id ->
                    database
                        .query(
                            select + " AND f.identity = ?",
                            FindingQueries::listed,
                            state,
                            search.table(),
                            id)
                        .stream())
            .toList(),
        ids.size());
  }

  private static Listed listed(ResultSet row) throws SQLException {
    return new Listed(
        row.getString(1),
        JsonRecords.readFinding(row.getString(2)).withTime(Instant.ofEpochMilli(row.getLong(3))),
        row.getString(4) == null
            ? null
            : new Acknowledgement(row.getString(4), Instant.ofEpochMilli(row.getLong(5))));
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
