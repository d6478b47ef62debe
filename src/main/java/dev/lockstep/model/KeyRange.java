package dev.lockstep.model;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys from {@code lower} up to but not including {@code upper}. A null end is open. */
public record KeyRange(@Nullable Key lower, @Nullable Key upper) implements Serializable {
  public static final KeyRange ALL = new KeyRange(null, null);

  /** The pieces between cuts, which must rise and lie inside this range. */
  public List<KeyRange> splitAt(List<Key> cuts) {
    List<KeyRange> pieces = new ArrayList<>();
    Key from = lower;
    for (Key cut : cuts) {
      pieces.add(new KeyRange(from, cut));
      from = cut;
    }
    pieces.add(new KeyRange(from, upper));
    return pieces;
  }
}
