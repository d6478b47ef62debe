package dev.lockstep.watch.ledger;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.JsonRecords;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;

/**
 * A row of the ledger. It replaces the one with the same type and identity.
 *
 * @param table empty where the entry concerns the whole watch
 * @param state a finding's state, or the kind of a sweep
 * @param body the record as JSON, or a sweep's token and any slice
 * @param announcedAs the body that goes to the outboxes, if the entry is announced
 */
public record LedgerEntry(
    String type,
    String identity,
    String table,
    String state,
    String body,
    String announcedAs,
    long writtenAt)
    implements Serializable {
  public LedgerEntry(
      String type, String identity, String table, String state, String body, long writtenAt) {
    this(type, identity, table, state, body, body, writtenAt);
  }

  /** A finding that is written again as it was changes nothing, and so keeps its time. */
  static final String UPSERT =
      """
      INSERT INTO entries (type, identity, table_name, state, body, written_at) VALUES (?, ?, ?, ?, ?, ?)
      ON CONFLICT (type, identity) DO UPDATE SET state = excluded.state, body = excluded.body, written_at = excluded.written_at
      WHERE entries.type <> 'finding' OR entries.body <> excluded.body
      """;

  private static final ObjectMapper JSON =
      JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();

  static String toJson(Object value) {
    return JSON.valueToTree(value).toString();
  }

  static <T> T fromJson(String text, Class<T> type) {
    try {
      return JSON.readValue(text, type);
    } catch (JsonProcessingException damaged) {
      throw new LockstepException(
          "the ledger holds an entry that cannot be read. Run lockstep reset", damaged);
    }
  }

  public static LedgerEntry of(OutputRecord event, String name, long at) {
    String type = JsonRecords.type(event);
    String identity = JsonRecords.identity(event, name);
    if (event instanceof Finding finding) {
      return new LedgerEntry(
          type,
          identity,
          finding.table(),
          EnumSpelling.of(finding.state()),
          JsonRecords.write(finding.withTime(null), name),
          JsonRecords.write(finding.withTime(Instant.ofEpochMilli(at)), name),
          at);
    }
    String body = JsonRecords.write(event, name);
    return new LedgerEntry(
        type,
        identity,
        "",
        "",
        body,
        event instanceof WatchStatus status && status.isTooLongToAnnounce()
            ? JsonRecords.write(status.abridged(), name)
            : body,
        at);
  }

  public static LedgerEntry of(SweepOrder order, long at) {
    return new LedgerEntry(
        "sweep",
        order.table(),
        order.table(),
        order.token() == 0 ? "none" : order.routine() ? "routine" : "needed",
        order.token() + (order.slice() == null ? "" : " " + toJson(order.slice())),
        at);
  }

  /** A word that is kept under a name, until it is replaced. */
  public static LedgerEntry memo(String what, String word) {
    return new LedgerEntry("memo", what, "", "", word, 0);
  }

  List<Object> values(LedgerLocation place) {
    return List.of(type, place.stored(identity), table, state, body, writtenAt);
  }
}
