package dev.lockstep.job.state;

import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.lockstep.model.Key;
import dev.lockstep.model.ValuesCodec;
import dev.lockstep.watch.converge.Doubt;
import dev.lockstep.watch.converge.RowDigests;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** The forms that checkpoints hold. */
final class StoredCodecs {
  private StoredCodecs() {}

  static void writeBytes(byte[] bytes, DataOutputView out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static byte[] readBytes(DataInputView in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  /** A record as JSON, under its components' names. */
  record Json<T>(Class<T> type) implements Codec<T> {
    private static final ObjectMapper MAPPER =
        JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();

    @Override
    public void write(T value, DataOutputView out) throws IOException {
      writeBytes(MAPPER.writeValueAsBytes(value), out);
    }

    @Override
    public T read(DataInputView in) throws IOException {
      return MAPPER.readValue(readBytes(in), type);
    }
  }

  record Keys() implements Codec<Key> {
    @Override
    public void write(Key key, DataOutputView out) throws IOException {
      ValuesCodec.write(key.parts(), out);
    }

    @Override
    public Key read(DataInputView in) throws IOException {
      return new Key(ValuesCodec.read(in));
    }
  }

  record Doubts() implements Codec<Doubt> {
    private static final int NO_IMAGE = -1;
    private static final int SUSPECT = 1;

    /**
     * Format 1 has neither of these, and any change of the source is then taken to be on its way.
     */
    private static final int AWAITED = 2;

    private static final int NOT_AWAITED = 4;

    @Override
    public void write(Doubt doubt, DataOutputView out) throws IOException {
      out.writeLong(doubt.ordinal());
      out.writeLong(doubt.since());
      out.writeByte((doubt.suspect() ? SUSPECT : 0) | (doubt.awaited() ? AWAITED : NOT_AWAITED));
      out.writeInt(doubt.misses());
      writeImage(doubt.source(), out);
      writeImage(doubt.target(), out);
    }

    @Override
    public Doubt read(DataInputView in) throws IOException {
      long ordinal = in.readLong();
      long since = in.readLong();
      int flags = in.readByte();
      int misses = in.readInt();
      RowDigests source = readImage(in);
      boolean awaited = (flags & AWAITED) != 0 || ((flags & NOT_AWAITED) == 0 && source != null);
      return new Doubt(
          ordinal, since, (flags & SUSPECT) != 0, awaited, misses, source, readImage(in));
    }

    static void writeImage(@Nullable RowDigests image, DataOutputView out) throws IOException {
      if (image == null) {
        out.writeShort(NO_IMAGE);
        return;
      }
      long[] digests = image.digests();
      out.writeShort(digests.length);
      for (long digest : digests) {
        out.writeLong(digest);
      }
      out.writeBoolean(image.existed());
    }

    static @Nullable RowDigests readImage(DataInputView in) throws IOException {
      int columns = in.readShort();
      if (columns == NO_IMAGE) {
        return null;
      }
      long[] digests = new long[columns];
      for (int i = 0; i < columns; i++) {
        digests[i] = in.readLong();
      }
      return new RowDigests(in.readBoolean(), digests);
    }
  }
}
