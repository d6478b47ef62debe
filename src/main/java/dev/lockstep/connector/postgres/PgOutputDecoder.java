package dev.lockstep.connector.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Row;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decodes version 1 of the pgoutput protocol. Values stay the server's own text, so the stream and
 * a query agree for every type.
 */
final class PgOutputDecoder {
  /** Takes what the messages say. */
  interface Listener {
    /** {@code commitLsn} is where the transaction's commit record begins. */
    void begin(int transaction, long commitLsn) throws InterruptedException;

    void event(StreamEvent event);

    void commit(long endLsn);
  }

  private record Tuple(Row row, Set<Integer> omitted) {}

  private final Map<Integer, TableName> tables = new HashMap<>();
  private final Listener listener;

  PgOutputDecoder(Listener listener) {
    this.listener = listener;
  }

  void decode(ByteBuffer message) throws InterruptedException {
    byte type = message.get();
    switch (type) {
      case 'B' ->
          listener.begin(
              message.getInt(message.position() + 2 * Long.BYTES),
              message.getLong(message.position()));
      case 'C' -> listener.commit(message.getLong(message.position() + 1 + Long.BYTES));
      case 'R' -> relation(message);
      case 'I', 'U', 'D' -> change(type == 'I', message);
      case 'T' -> truncate(message);
      case 'O', 'Y' -> {} // An origin, or a type's name.
      default -> throw new IllegalStateException("unknown pgoutput message '" + (char) type + "'");
    }
  }

  private void relation(ByteBuffer message) {
    int oid = message.getInt();
    TableName table = new TableName(string(message), string(message));
    message.get(); // The replica identity.
    List<String> columns = new ArrayList<>();
    for (int left = message.getShort(); left > 0; left--) {
      message.get(); // Flags.
      columns.add(string(message));
      message.getLong(); // The type and its modifier.
    }
    // Changes made under another name, as while a schema is renamed, reach no watched table.
    TableName before = tables.put(oid, table);
    if (before != null && !before.equals(table)) {
      listener.event(new StreamEvent.Truncated(before));
    }
    listener.event(new StreamEvent.ColumnLayout(table, columns));
  }

  private void change(boolean insert, ByteBuffer message) {
    TableName table = table(message.getInt());
    Tuple before = null;
    Tuple after = null;
    while (message.hasRemaining()) {
      if (message.get() == 'N') {
        after = tuple(message, before);
      } else {
        before = tuple(message, null);
      }
    }
    listener.event(
        new StreamEvent.Change(
            table,
            insert,
            before == null ? null : before.row(),
            after == null ? null : after.row(),
            after == null ? Set.of() : after.omitted(),
            Set.of()));
  }

  /** An unchanged TOAST value is left out, but the old row has it if it is part of the identity. */
  private static Tuple tuple(ByteBuffer message, @Nullable Tuple before) {
    @Nullable String[] values = new String[message.getShort()];
    Set<Integer> omitted = Set.of();
    for (int i = 0; i < values.length; i++) {
      byte form = message.get();
      if (form == 't') {
        values[i] = text(message, message.getInt());
      } else if (form == 'u') {
        values[i] = before == null ? null : before.row().get(i);
        if (values[i] == null) {
          omitted = omitted.isEmpty() ? new HashSet<>() : omitted;
          omitted.add(i);
        }
      }
    }
    return new Tuple(Row.of(values), omitted);
  }

  private void truncate(ByteBuffer message) {
    int count = message.getInt();
    message.get(); // Options.
    for (int i = 0; i < count; i++) {
      listener.event(new StreamEvent.Truncated(table(message.getInt())));
    }
  }

  private TableName table(int oid) {
    return requireNonNull(tables.get(oid), "a change came before its relation");
  }

  private static String string(ByteBuffer message) {
    int length = 0;
    while (message.get(message.position() + length) != 0) {
      length++;
    }
    String text = text(message, length);
    message.get();
    return text;
  }

  private static String text(ByteBuffer message, int length) {
    String text =
        new String(message.array(), message.arrayOffset() + message.position(), length, UTF_8);
    message.position(message.position() + length);
    return text;
  }
}
