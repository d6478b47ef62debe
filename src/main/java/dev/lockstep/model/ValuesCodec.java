package dev.lockstep.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The binary form of a row's or a key's values. Checkpoints hold it, so it must not change. */
public final class ValuesCodec {
  private static final int NULL = -1;

  private ValuesCodec() {}

  public static void write(List<@Nullable String> values, DataOutput out) throws IOException {
    out.writeShort(values.size());
    for (String value : values) {
      if (value == null) {
        out.writeInt(NULL);
      } else {
        byte[] bytes = value.getBytes(UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
      }
    }
  }

  public static List<@Nullable String> read(DataInput in) throws IOException {
    @Nullable String[] values = new String[in.readUnsignedShort()];
    for (int i = 0; i < values.length; i++) {
      int length = in.readInt();
      if (length != NULL) {
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        values[i] = new String(bytes, UTF_8);
      }
    }
    return Arrays.asList(values);
  }
}
