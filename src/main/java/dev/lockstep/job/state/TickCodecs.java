package dev.lockstep.job.state;

import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.ValuesCodec;
import dev.lockstep.model.WriteCount;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.watch.converge.ConvergerInput;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The forms in which ticks and statuses pass between tasks. Each table has one of both on every
 * look, and there may be thousands of tables, so what they have in common is encoded once.
 */
final class TickCodecs {
  private TickCodecs() {}

  /** JSON, which is skipped for a value that equals the last one. */
  private static final class Repeating<T> implements Codec<T> {
    private static final class Encoded<T> {
      final T value;
      final byte[] bytes;

      Encoded(T value, byte[] bytes) {
        this.value = value;
        this.bytes = bytes;
      }
    }

    private final Codec<T> plain;
    private volatile @Nullable Encoded<T> written;
    private volatile @Nullable Encoded<T> read;

    Repeating(Class<T> type) {
      this.plain = new StoredCodecs.Json<>(type);
    }

    @Override
    public void write(T value, DataOutputView out) throws IOException {
      Encoded<T> last = written;
      if (last == null || !last.value.equals(value)) {
        DataOutputSerializer bytes = new DataOutputSerializer(256);
        plain.write(value, bytes);
        last = new Encoded<>(value, bytes.getCopyOfBuffer());
        written = last;
      }
      StoredCodecs.writeBytes(last.bytes, out);
    }

    @Override
    public T read(DataInputView in) throws IOException {
      byte[] bytes = StoredCodecs.readBytes(in);
      Encoded<T> last = read;
      if (last == null || !Arrays.equals(last.bytes, bytes)) {
        last = new Encoded<>(plain.read(new DataInputDeserializer(bytes)), bytes);
        read = last;
      }
      return last.value;
    }
  }

  /** A tick, apart from its table's own counts of writes. */
  static final class Ticks implements Codec<ConvergerInput.Tick> {
    private final Codec<ConvergerInput.Tick> shared = new Repeating<>(ConvergerInput.Tick.class);

    @Override
    public void write(ConvergerInput.Tick tick, DataOutputView out) throws IOException {
      shared.write(tick.counting(Map.of()), out);
      for (Side side : Side.values()) {
        WriteCount count = tick.counts().bySide().get(side);
        out.writeBoolean(count != null);
        if (count != null) {
          ValuesCodec.write(
              Stream.<@Nullable String>concat(
                      Stream.of(count.epoch()), count.openWriters().stream())
                  .toList(),
              out);
          out.writeLong(count.rows());
          out.writeLong(count.accesses());
          out.writeLong(count.position().offset());
          out.writeBoolean(count.exact());
        }
      }
    }

    @Override
    public ConvergerInput.Tick read(DataInputView in) throws IOException {
      ConvergerInput.Tick tick = shared.read(in);
      Map<Side, WriteCount> counts = new EnumMap<>(Side.class);
      for (Side side : Side.values()) {
        if (in.readBoolean()) {
          List<String> texts = ValuesCodec.read(in).stream().map(Objects::requireNonNull).toList();
          counts.put(
              side,
              new WriteCount(
                  texts.get(0),
                  in.readLong(),
                  in.readLong(),
                  new Position(in.readLong()),
                  Set.copyOf(texts.subList(1, texts.size())),
                  in.readBoolean()));
        }
      }
      return tick.counting(counts);
    }
  }

  /** A status, as its own figures and what idle tables share. */
  static final class Statuses implements Codec<TableStatus> {
    record Shared(
        Verdict verdict,
        @Nullable Reason reason,
        @Nullable Long asOf,
        @Nullable Evidence evidence,
        long request,
        TableGauges gauges) {}

    private final Codec<Shared> shared = new Repeating<>(Shared.class);

    @Override
    public void write(TableStatus status, DataOutputView out) throws IOException {
      shared.write(
          new Shared(
              status.verdict(),
              status.reason(),
              status.asOf() == null ? null : status.asOf().toEpochMilli(),
              status.evidence(),
              status.request(),
              status.gauges()),
          out);
      out.writeUTF(status.table());
      for (long figure :
          new long[] {
            status.open(),
            status.unlisted(),
            status.inDoubt(),
            status.lagSeconds(),
            status.sweptRows(),
            status.changes(),
            status.queried()
          }) {
        out.writeLong(figure);
      }
    }

    @Override
    public TableStatus read(DataInputView in) throws IOException {
      Shared common = shared.read(in);
      return new TableStatus(
          in.readUTF(),
          common.verdict(),
          common.reason(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          common.asOf() == null ? null : Instant.ofEpochMilli(common.asOf()),
          common.evidence(),
          common.request(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          common.gauges());
    }
  }
}
