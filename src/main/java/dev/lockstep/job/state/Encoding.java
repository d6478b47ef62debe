package dev.lockstep.job.state;

import dev.lockstep.job.DiffJob;
import dev.lockstep.job.EncodingSerializer;
import dev.lockstep.job.source.EventBatch;
import dev.lockstep.job.source.SweepEnumerator;
import dev.lockstep.job.source.SweepSplit;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.Finding;
import dev.lockstep.watch.converge.ConvergerState;
import dev.lockstep.watch.converge.Doubt;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.notify.Notification;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/**
 * A type that Flink moves or stores, with its codec. Checkpoints hold the name and {@link
 * #VERSION}: to change a stored form, raise the version and go on reading the old one.
 */
public record Encoding<T>(String name, Class<T> type, Codec<T> codec) {
  public static final int VERSION = 2;

  public static final Encoding<Key> KEY = new Encoding<>("key", Key.class, new StoredCodecs.Keys());
  public static final Encoding<Doubt> DOUBT =
      new Encoding<>("doubt", Doubt.class, new StoredCodecs.Doubts());
  public static final Encoding<Finding> FINDING = json("finding", Finding.class);
  public static final Encoding<ConvergerState> SAVED = json("saved", ConvergerState.class);
  public static final Encoding<SweepSplit> SPLIT = json("split", SweepSplit.class);
  public static final Encoding<SweepEnumerator.State> SWEEPS =
      json("sweeps", SweepEnumerator.State.class);

  // These only pass between tasks. Checkpoints are aligned, so they never hold one.
  public static final Encoding<EventBatch> EVENTS =
      new Encoding<>("events", EventBatch.class, new WireCodecs.Plain<>(EventBatch.class));
  public static final Encoding<TableInput> ADDRESSED =
      new Encoding<>("addressed", TableInput.class, new WireCodecs.Inputs());
  public static final Encoding<Notification> NOTICE =
      new Encoding<>("notice", Notification.class, new WireCodecs.Notices());

  public static final Encoding<DiffJob.Piece> PIECE =
      new Encoding<>("piece", DiffJob.Piece.class, new WireCodecs.Plain<>(DiffJob.Piece.class));

  private static <T> Encoding<T> json(String name, Class<T> type) {
    return new Encoding<>(name, type, new StoredCodecs.Json<>(type));
  }

  @SuppressWarnings("unchecked")
  public // The name was written by a format of the same type.
  static <T> Encoding<T> named(String name) {
    return (Encoding<T>)
        Stream.of(KEY, DOUBT, FINDING, SAVED, SPLIT, SWEEPS, EVENTS, ADDRESSED, NOTICE, PIECE)
            .filter(format -> format.name.equals(name))
            .findFirst()
            .orElseThrow();
  }

  /** A restart would not help, so it ends the job. */
  public static void requireKnown(int version) {
    if (version > VERSION) {
      throw new SuppressRestartsException(
          new LockstepException(
              "the checkpoint has format %d, and this Lockstep knows up to %d. Use a newer Lockstep"
                  .formatted(version, VERSION)));
    }
  }

  public EncodingSerializer<T> serializer() {
    return new EncodingSerializer<>(name);
  }

  public EncodingType<T> typeInformation() {
    return new EncodingType<>(name);
  }

  /** The form that sources' splits and enumerators are stored in. */
  public SimpleVersionedSerializer<T> versioned() {
    return new SimpleVersionedSerializer<>() {
      @Override
      public int getVersion() {
        return VERSION;
      }

      @Override
      public byte[] serialize(T value) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        codec.write(value, out);
        return out.getCopyOfBuffer();
      }

      @Override
      public T deserialize(int version, byte[] bytes) throws IOException {
        requireKnown(version);
        return codec.read(new DataInputDeserializer(bytes));
      }
    };
  }
}
