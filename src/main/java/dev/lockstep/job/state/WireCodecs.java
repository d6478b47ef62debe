package dev.lockstep.job.state;

import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.ValuesCodec;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.notify.Notification;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** The forms that pass between the tasks of one job, and are never stored. */
final class WireCodecs {
  private WireCodecs() {}

  /** Java's own serialization, for what comes a few times a second. */
  record Plain<T>(Class<T> type) implements Codec<T> {
    @Override
    public void write(T value, DataOutputView out) throws IOException {
      StoredCodecs.writeBytes(InstantiationUtil.serializeObject(value), out);
    }

    @Override
    public T read(DataInputView in) throws IOException {
      try {
        return type.cast(
            InstantiationUtil.deserializeObject(StoredCodecs.readBytes(in), type.getClassLoader()));
      } catch (ClassNotFoundException missing) {
        throw new IOException(missing);
      }
    }
  }

  record Notices() implements Codec<Notification> {
    private static final Plain<Notification> PLAIN = new Plain<>(Notification.class);
    private static final Codec<TableStatus> STATUS = new TickCodecs.Statuses();

    @Override
    public void write(Notification notice, DataOutputView out) throws IOException {
      out.writeBoolean(notice instanceof Notification.Reported);
      if (notice instanceof Notification.Reported reported) {
        STATUS.write(reported.status(), out);
      } else {
        PLAIN.write(notice, out);
      }
    }

    @Override
    public Notification read(DataInputView in) throws IOException {
      return in.readBoolean() ? new Notification.Reported(STATUS.read(in)) : PLAIN.read(in);
    }
  }

  /** Changes and positions, which are nearly all the traffic, have compact forms. */
  record Inputs() implements Codec<TableInput> {
    private static final Plain<ConvergerInput> PLAIN = new Plain<>(ConvergerInput.class);
    private static final int OTHER = 0;
    private static final int CHANGE = 1;
    private static final int REACHED = 2;
    private static final int ANCESTOR = 3;
    private static final int TICK = 4;
    private static final Codec<ConvergerInput.Tick> TICKS = new TickCodecs.Ticks();

    @Override
    public void write(TableInput addressed, DataOutputView out) throws IOException {
      out.writeUTF(addressed.table());
      if (addressed.input() instanceof ConvergerInput.Streamed streamed
          && streamed.event() instanceof StreamEvent.Change change) {
        out.writeByte(CHANGE);
        writeOrigin(streamed, out);
        writeChange(change, out);
      } else if (addressed.input() instanceof ConvergerInput.Streamed streamed
          && streamed.event() instanceof StreamEvent.Reached reached) {
        out.writeByte(REACHED);
        writeOrigin(streamed, out);
        out.writeLong(reached.position().offset());
      } else if (addressed.input() instanceof ConvergerInput.Streamed streamed
          && streamed.event() instanceof StreamEvent.AncestorChanged changed) {
        out.writeByte(ANCESTOR);
        writeOrigin(streamed, out);
        out.writeLong(changed.begun().offset());
      } else if (addressed.input() instanceof ConvergerInput.Tick tick) {
        out.writeByte(TICK);
        TICKS.write(tick, out);
      } else {
        out.writeByte(OTHER);
        PLAIN.write(addressed.input(), out);
      }
    }

    @Override
    public TableInput read(DataInputView in) throws IOException {
      String table = in.readUTF();
      int form = in.readByte();
      if (form == OTHER || form == TICK) {
        return new TableInput(table, form == TICK ? TICKS.read(in) : PLAIN.read(in));
      }
      Side side = in.readBoolean() ? Side.TARGET : Side.SOURCE;
      return new TableInput(
          table,
          new ConvergerInput.Streamed(
              side,
              in.readUnsignedShort(),
              form == CHANGE
                  ? readChange(in)
                  : form == ANCESTOR
                      ? new StreamEvent.AncestorChanged(table, new Position(in.readLong()))
                      : new StreamEvent.Reached(new Position(in.readLong()))));
    }

    private static void writeOrigin(ConvergerInput.Streamed streamed, DataOutputView out)
        throws IOException {
      out.writeBoolean(streamed.side() == Side.TARGET);
      out.writeShort(streamed.server());
    }

    private static void writeChange(StreamEvent.Change change, DataOutputView out)
        throws IOException {
      out.writeUTF(change.table().schema());
      out.writeUTF(change.table().name());
      out.writeBoolean(change.insert());
      writeRow(change.before(), out);
      writeRow(change.after(), out);
      writeColumns(change.omitted(), out);
      writeColumns(change.unknown(), out);
      out.writeLong(change.begun().offset());
      out.writeLong(change.place().commit().offset());
      out.writeLong(change.place().transaction());
      out.writeLong(change.place().step());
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

    private static StreamEvent.Change readChange(DataInputView in) throws IOException {
      TableName table = new TableName(in.readUTF(), in.readUTF());
      boolean insert = in.readBoolean();
      Row before = readRow(in);
      Row after = readRow(in);
      return new StreamEvent.Change(
          table,
          insert,
          before,
          after,
          readColumns(in),
          readColumns(in),
          new Position(in.readLong()),
          new LogPlace(new Position(in.readLong()), in.readLong(), in.readLong()));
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
}
