package dev.lockstep.job.state;

import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.notify.Notification;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.InstantiationUtil;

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
    private static final int RUN = 5;
    private static final int RUN_ID = 6;
    private static final Codec<ConvergerInput.Tick> TICKS = new TickCodecs.Ticks();

    @Override
    public void write(TableInput addressed, DataOutputView out) throws IOException {
      out.writeUTF(addressed.table());
      if (addressed.input() instanceof ConvergerInput.Streamed streamed
          && streamed.event() instanceof StreamEvent.Change change) {
        out.writeByte(CHANGE);
        writeOrigin(streamed, out);
        ChangeCodecs.writeTable(change.table(), out);
        ChangeCodecs.writeChange(change, out);
      } else if (addressed.input() instanceof ConvergerInput.ChangeRun run) {
        out.writeByte(RUN);
        ChangeCodecs.writeRun(run, out);
      } else if (addressed.input() instanceof ConvergerInput.RunId id) {
        out.writeByte(RUN_ID);
        ChangeCodecs.writeId(id, out);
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
      return new TableInput(
          table,
          switch (form) {
            case OTHER -> PLAIN.read(in);
            case TICK -> TICKS.read(in);
            case RUN -> ChangeCodecs.readRun(in);
            case RUN_ID -> ChangeCodecs.readId(in);
            default ->
                new ConvergerInput.Streamed(
                    in.readBoolean() ? Side.TARGET : Side.SOURCE,
                    in.readUnsignedShort(),
                    switch (form) {
                      case CHANGE -> ChangeCodecs.readChange(ChangeCodecs.readTable(in), in);
                      case ANCESTOR ->
                          new StreamEvent.AncestorChanged(table, new Position(in.readLong()));
                      default -> new StreamEvent.Reached(new Position(in.readLong()));
                    });
          });
    }

    private static void writeOrigin(ConvergerInput.Streamed streamed, DataOutputView out)
        throws IOException {
      out.writeBoolean(streamed.side() == Side.TARGET);
      out.writeShort(streamed.server());
    }
  }
}
