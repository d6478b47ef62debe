package dev.lockstep.model;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row's values as text (see {@link Kind}).
 *
 * @param shard the label of the one that holds it, on a side that has shards
 */
public record Row(List<@Nullable String> values, @Nullable String shard) implements Serializable {

  public Row(List<@Nullable String> values) {
    this(values, null);
  }

  /** Takes the array over; the caller must not change it afterwards. */
  public static Row of(@Nullable String... values) {
    return new Row(Arrays.asList(values));
  }

  public @Nullable String get(int column) {
    return values.get(column);
  }

  /** Roughly the bytes of heap that the row holds. */
  public long weight() {
    long bytes = 64;
    for (String value : values) {
      bytes += value == null ? 4 : 48L + value.length();
    }
    return bytes;
  }
}
