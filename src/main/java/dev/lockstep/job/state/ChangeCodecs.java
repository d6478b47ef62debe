package dev.lockstep.job.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Key;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.ValuesCodec;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.DigestedChange;
import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.Set;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** The forms in which changes pass between tasks, one by one or in runs. */
final class ChangeCodecs {
  private ChangeCodecs() {}

  /**
   * A run's changes, which stay bytes until one is asked for. Most never are, once they have
   * digests.
   */
  private static final class PackedChanges extends AbstractList<StreamEvent.Change>
      implements RandomAccess {
    private final TableName table;
    private final int[] starts;
    private final byte[] bytes;

    PackedChanges(TableName table, int[] starts, byte[] bytes) {
      this.table = table;
      this.starts = starts;
      this.bytes = bytes;
    }

    static PackedChanges of(TableName table, List<StreamEvent.Change> changes) throws IOException {
      if (changes instanceof PackedChanges packed) {
        return packed;
      }
      DataOutputSerializer out = new DataOutputSerializer(256 * changes.size());
      int[] starts = new int[changes.size()];
      for (int i = 0; i < starts.length; i++) {
        starts[i] = out.length();
        writeChange(changes.get(i), out);
      }
      return new PackedChanges(table, starts, out.getCopyOfBuffer());
    }

    @Override
    public StreamEvent.Change get(int index) {
      try {
        return readChange(
            table, new DataInputDeserializer(bytes, starts[index], bytes.length - starts[index]));
      } catch (IOException impossible) {
        throw new AssertionError(impossible);
      }
    }

    @Override
    public int size() {
      return starts.length;
    }
  }

  static void writeId(ConvergerInput.RunId id, DataOutputView out) throws IOException {
    out.writeBoolean(id.side() == Side.TARGET);
    out.writeShort(id.server());
    out.writeLong(id.number());
  }

  static ConvergerInput.RunId readId(DataInputView in) throws IOException {
    return new ConvergerInput.RunId(
        in.readBoolean() ? Side.TARGET : Side.SOURCE, in.readUnsignedShort(), in.readLong());
  }

  static void writeRun(ConvergerInput.ChangeRun run, DataOutputView out) throws IOException {
    writeId(run.id(), out);
    writeTable(run.layout().table(), out);
    ValuesCodec.write(new ArrayList<@Nullable String>(run.layout().columns()), out);
    PackedChanges packed = PackedChanges.of(run.layout().table(), run.changes());
    out.writeInt(packed.size());
    for (int start : packed.starts) {
      out.writeInt(start);
    }
    StoredCodecs.writeBytes(packed.bytes, out);
    ConvergerInput.RunDigests digests = run.digests();
    out.writeBoolean(digests != null);
    if (digests != null) {
      StoredCodecs.writeBytes(digests.catalog().getBytes(UTF_8), out);
      for (DigestedChange change : digests.changes()) {
        writeDigested(change, out);
      }
    }
  }

  static ConvergerInput.ChangeRun readRun(DataInputView in) throws IOException {
    ConvergerInput.RunId id = readId(in);
    StreamEvent.ColumnLayout layout =
        new StreamEvent.ColumnLayout(
            readTable(in), ValuesCodec.read(in).stream().map(Objects::requireNonNull).toList());
    int[] starts = new int[in.readInt()];
    for (int i = 0; i < starts.length; i++) {
      starts[i] = in.readInt();
    }
    PackedChanges changes = new PackedChanges(layout.table(), starts, StoredCodecs.readBytes(in));
    if (!in.readBoolean()) {
      return new ConvergerInput.ChangeRun(id, layout, changes, null);
    }
    String catalog = new String(StoredCodecs.readBytes(in), UTF_8);
    List<DigestedChange> digested = new ArrayList<>(starts.length);
    while (digested.size() < starts.length) {
      digested.add(readDigested(in));
    }
    return new ConvergerInput.ChangeRun(
        id, layout, changes, new ConvergerInput.RunDigests(catalog, digested));
  }

  private static void writeDigested(DigestedChange change, DataOutputView out) throws IOException {
    out.writeLong(change.begun().offset());
    writePlace(change.place(), out);
    out.writeByte(change.keys().size());
    for (DigestedChange.Version each : change.keys()) {
      ValuesCodec.write(each.key().parts(), out);
      StoredCodecs.Doubts.writeImage(each.digests(), out);
    }
  }

  private static DigestedChange readDigested(DataInputView in) throws IOException {
    Position begun = new Position(in.readLong());
    LogPlace place = readPlace(in);
    DigestedChange.Version[] keys = new DigestedChange.Version[in.readByte()];
    for (int i = 0; i < keys.length; i++) {
      keys[i] =
          new DigestedChange.Version(
              new Key(ValuesCodec.read(in)), requireNonNull(StoredCodecs.Doubts.readImage(in)));
    }
    return new DigestedChange(begun, place, List.of(keys));
  }

  static void writeTable(TableName table, DataOutputView out) throws IOException {
    out.writeUTF(table.schema());
    out.writeUTF(table.name());
  }

  static TableName readTable(DataInputView in) throws IOException {
    return new TableName(in.readUTF(), in.readUTF());
  }

  /** All of it but its table. */
  static void writeChange(StreamEvent.Change change, DataOutputView out) throws IOException {
    out.writeBoolean(change.insert());
    writeRow(change.before(), out);
    writeRow(change.after(), out);
    writeColumns(change.omitted(), out);
    writeColumns(change.unknown(), out);
    out.writeLong(change.begun().offset());
    writePlace(change.place(), out);
  }

  static StreamEvent.Change readChange(TableName table, DataInputView in) throws IOException {
    return new StreamEvent.Change(
        table,
        in.readBoolean(),
        readRow(in),
        readRow(in),
        readColumns(in),
        readColumns(in),
        new Position(in.readLong()),
        readPlace(in));
  }

  private static void writePlace(LogPlace place, DataOutputView out) throws IOException {
    out.writeLong(place.commit().offset());
    out.writeLong(place.transaction());
    out.writeLong(place.step());
  }

  private static LogPlace readPlace(DataInputView in) throws IOException {
    return new LogPlace(new Position(in.readLong()), in.readLong(), in.readLong());
  }

  private static void writeColumns(Set<Integer> columns, DataOutputView out) throws IOException {
    out.writeShort(columns.size());
    for (int column : columns) {
      out.writeShort(column);
    }
  }

  private static Set<Integer> readColumns(DataInputView in) throws IOException {
    int count = in.readShort();
    Set<Integer> columns = count == 0 ? Set.of() : new HashSet<>();
    for (int left = count; left > 0; left--) {
      columns.add((int) in.readShort());
    }
    return columns;
  }

  private static void writeRow(@Nullable Row row, DataOutputView out) throws IOException {
    out.writeBoolean(row != null);
    if (row != null) {
      ValuesCodec.write(row.values(), out);
    }
  }

  private static @Nullable Row readRow(DataInputView in) throws IOException {
    return in.readBoolean() ? new Row(ValuesCodec.read(in)) : null;
  }
}
