package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdInputStream;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Follows the binlog's transactions, and passes on what they do to the watched tables. */
final class BinlogTransactions {
  static final int QUERY = 2;
  private static final int COMMIT = 16;
  private static final int TABLE_MAP = 19;
  private static final int GTID = 33;
  private static final int ANONYMOUS_GTID = 34;
  private static final int XA_PREPARE = 38;
  private static final int COMPRESSED_TRANSACTION = 40;
  private static final int TAGGED_GTID = 42;
  private static final int MARIADB_GTID = 162;
  private static final int COMPRESSED_QUERY = 165;

  /** Events that change no row: a stop, a statement's variables, notes, and lists of GTIDs. */
  private static final Set<Integer> HARMLESS =
      Set.of(3, 5, 13, 14, 28, 29, 35, 36, 37, 160, 161, 163, 164);

  private static final int MARIADB_STANDALONE = 1;
  private static final int MARIADB_PREPARED = 64;
  private static final int MAX_PREPARED_EVENTS = 10_000;

  /** What may come before a statement's verb. A versioned comment is run, so it only opens. */
  private static final String LEAD =
      "(?is)(?:\\s|\\(|/\\*M?!\\d*|/\\*.*?\\*/|\\*/|(?:#|--)[^\\n]*+)*+";

  /** MariaDB puts a lone comment in the place of an event that it does not send. */
  private static final Pattern CHANGES_NO_ROW =
      Pattern.compile(
          LEAD
              + "(?:(?:SAVEPOINT|RELEASE|GRANT|REVOKE|(?:CREATE|ALTER|DROP)\\s+(?:USER|ROLE)|FLUSH|ANALYZE\\s+(?:\\w+\\s+)?TABLES?)\\b.*)?");

  private static final Pattern WRITES_ROWS =
      Pattern.compile(
          LEAD
              + "(INSERT|UPDATE|DELETE|REPLACE|SELECT|WITH|CALL|DO|ANALYZE|SET\\s+STATEMENT)\\b.*");

  /** No other change can be part of such a statement. */
  private static final Pattern REPARTITIONS =
      Pattern.compile(LEAD + "ALTER\\s+TABLE\\s+\\S+\\s+(?:ADD|DROP|REORGANIZE)\\s+PARTITION\\s.*");

  private final TableMaps maps;
  private final Consumer<StreamEvent> out;
  private final Set<TableName> touched = new HashSet<>();

  /** By id, the events of XA transactions, which are logged when prepared and committed later. */
  private final Map<String, List<StreamEvent>> prepared = new HashMap<>();

  private boolean open;

  /** Whether the open transaction runs until a commit, or else is one statement. */
  private boolean begun;

  private @Nullable String gtid;
  private @Nullable List<StreamEvent> preparing;
  private String xaId = "";

  BinlogTransactions(TableMaps maps, Consumer<StreamEvent> out) {
    this.maps = maps;
    this.out = out;
  }

  /** What was prepared lacks the rows of tables that are new, so its commit must be a gap. */
  void watch(Set<TableName> tables) {
    maps.watch(tables);
    prepared.clear();
  }

  boolean isOpen() {
    return open;
  }

  /** The GTID of MySQL's latest transaction, if it has one without a tag. */
  Optional<String> gtid() {
    return Optional.ofNullable(gtid);
  }

  void decode(EventHeader header, BinlogBuffer body) {
    try {
      dispatch(header, body);
    } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException unreadable) {
      out.accept(new StreamEvent.Gap());
    }
  }

  private void dispatch(EventHeader header, BinlogBuffer body) throws IOException {
    switch (header.type()) {
      case GTID -> {
        body.skip(1);
        begin(new UUID(body.big(8), body.big(8)) + ":" + body.little(8), false);
      }
      case ANONYMOUS_GTID, TAGGED_GTID -> begin(null, false);
      case MARIADB_GTID -> {
        int flags = body.from(12).oneByte();
        begin(null, (flags & MARIADB_STANDALONE) == 0);
        preparing = (flags & MARIADB_PREPARED) == 0 ? null : new ArrayList<>();
      }
      case QUERY, COMPRESSED_QUERY -> query(body, header.type() == COMPRESSED_QUERY);
      case COMMIT -> open = false;
      case XA_PREPARE -> prepare(body.oneByte() != 0);
      case TABLE_MAP -> maps.map(body, out);
      case COMPRESSED_TRANSACTION -> unpack(body);
      default -> {
        Optional<RowsEvent> rows = RowsEvent.ofType(header.type());
        if (rows.isPresent()) {
          rows.get().decode(body, maps, this::changed);
        } else if (!HARMLESS.contains(header.type()) && !header.isIgnorable()) {
          // An incident, a LOAD DATA as a statement, or an event from a newer server.
          out.accept(new StreamEvent.Gap());
        }
      }
    }
  }

  private void begin(@Nullable String newGtid, boolean untilCommit) {
    open = true;
    begun = untilCommit;
    gtid = newGtid;
    preparing = null;
    touched.clear();
    maps.forgetIds();
  }

  private void changed(StreamEvent.OfTable event) {
    touched.add(event.table());
    if (preparing == null) {
      out.accept(event);
    } else if (preparing.size() < MAX_PREPARED_EVENTS) {
      preparing.add(event);
    }
  }

  private void query(BinlogBuffer body, boolean compressed) throws IOException {
    body.skip(8);
    int schemaLength = body.oneByte();
    body.skip(2);
    body.skip(body.little(2));
    String schema = body.text(schemaLength);
    body.skip(1);
    BinlogBuffer text = compressed ? inflate(body) : body;
    String statement = text.text(text.remaining()).strip();
    if (statement.equals("BEGIN") || statement.startsWith("XA START")) {
      begun = true;
      preparing = statement.equals("BEGIN") ? null : new ArrayList<>();
    } else if (statement.startsWith("XA ")) {
      xa(statement.split(" ", 3));
    } else if (statement.startsWith("ROLLBACK")) {
      // Rows are logged and then undone where a table without transactions was written too.
      List.copyOf(touched).forEach(table -> changed(new StreamEvent.Truncated(table)));
    } else if (!statement.equals("COMMIT") && !CHANGES_NO_ROW.matcher(statement).matches()) {
      // Through a trigger or a view, a write that is logged as a statement can reach any table.
      maps.affectedBy(schema, statement, WRITES_ROWS.matcher(statement).matches()).stream()
          .filter(
              table ->
                  !(REPARTITIONS.matcher(statement).matches()
                      && maps.isLeftToStamps(table, statement)))
          .forEach(table -> changed(new StreamEvent.Truncated(table)));
    }
    open = begun && !statement.equals("COMMIT") && !statement.equals("ROLLBACK");
  }

  private void xa(String[] words) {
    xaId = words[2];
    if (!words[1].equals("END")) {
      List<StreamEvent> events = prepared.remove(xaId);
      if (words[1].equals("COMMIT")) {
        // One that was prepared before this connection began is unknown.
        requireNonNullElse(events, List.of(new StreamEvent.Gap())).forEach(out);
      }
      begun = false;
    }
  }

  private void prepare(boolean andCommit) {
    List<StreamEvent> events = requireNonNullElse(preparing, List.of());
    if (events.size() == MAX_PREPARED_EVENTS) {
      events = touched.stream().<StreamEvent>map(StreamEvent.Truncated::new).toList();
    }
    if (andCommit) {
      events.forEach(out);
    } else {
      prepared.put(xaId, events);
    }
    preparing = null;
    open = false;
  }

  /** MySQL's compression wraps the events of a whole transaction. */
  private void unpack(BinlogBuffer body) throws IOException {
    while (body.packed() != 0) {
      body.skip(body.packed());
    }
    try (InputStream in = new ZstdInputStream(body.rest())) {
      for (byte[] start = in.readNBytes(EventHeader.BYTES);
          start.length > 0;
          start = in.readNBytes(EventHeader.BYTES)) {
        EventHeader header = EventHeader.read(new BinlogBuffer(start));
        dispatch(
            header, new BinlogBuffer(in.readNBytes((int) header.length() - EventHeader.BYTES)));
      }
    }
  }

  /** MariaDB's compression wraps the end of one event, after its length. */
  static BinlogBuffer inflate(BinlogBuffer rest) throws IOException {
    rest.skip(rest.oneByte() & 0x07);
    try (InputStream in = new InflaterInputStream(rest.rest())) {
      return new BinlogBuffer(in.readAllBytes());
    }
  }
}
