package dev.lockstep.model;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The canonical values of a row's key columns: keys that mean the same are equal on both sides. */
public record Key(List<@Nullable String> parts) implements Serializable {
  /** Takes the array over; the caller must not change it afterwards. */
  public static Key of(@Nullable String... parts) {
    return new Key(Arrays.asList(parts));
  }
}
