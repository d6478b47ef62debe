package dev.lockstep.job;

import dev.lockstep.job.state.Codec;
import dev.lockstep.job.state.Encoding;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** An {@link Encoding} as a Flink serializer. Checkpoints hold the snapshot's class name. */
public final class EncodingSerializer<T> extends TypeSerializer<T> {
  private static final long serialVersionUID = 1L;

  private final String name;
  private transient @Nullable Codec<T> codec;

  public EncodingSerializer(String name) {
    this.name = name;
  }

  private Codec<T> codec() {
    if (codec == null) {
      codec = Encoding.<T>named(name).codec();
    }
    return codec;
  }

  @Override
  public void serialize(T value, DataOutputView out) throws IOException {
    codec().write(value, out);
  }

  @Override
  public T deserialize(DataInputView in) throws IOException {
    return codec().read(in);
  }

  @Override
  public T deserialize(T reuse, DataInputView in) throws IOException {
    return deserialize(in);
  }

  @Override
  public boolean isImmutableType() {
    return true;
  }

  @Override
  public TypeSerializer<T> duplicate() {
    return this;
  }

  @Override
  public @Nullable T createInstance() {
    return null;
  }

  @Override
  public T copy(T from) {
    return from;
  }

  @Override
  public T copy(T from, T reuse) {
    return from;
  }

  @Override
  public void copy(DataInputView in, DataOutputView out) throws IOException {
    serialize(deserialize(in), out);
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof EncodingSerializer<?> serializer && serializer.name.equals(name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public TypeSerializerSnapshot<T> snapshotConfiguration() {
    Snapshot<T> snapshot = new Snapshot<>();
    snapshot.name = name;
    return snapshot;
  }

  /** What a checkpoint says of the form of its state. */
  public static final class Snapshot<T> implements TypeSerializerSnapshot<T> {
    private String name = "";

    @Override
    public int getCurrentVersion() {
      return Encoding.VERSION;
    }

    @Override
    public void writeSnapshot(DataOutputView out) throws IOException {
      out.writeUTF(name);
    }

    @Override
    public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
      Encoding.requireKnown(version);
      name = in.readUTF();
    }

    @Override
    public TypeSerializer<T> restoreSerializer() {
      return new EncodingSerializer<>(name);
    }

    @Override
    public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(
        TypeSerializerSnapshot<T> old) {
      return old instanceof Snapshot<T> stored && stored.name.equals(name)
          ? TypeSerializerSchemaCompatibility.compatibleAsIs()
          : TypeSerializerSchemaCompatibility.incompatible();
    }
  }
}
