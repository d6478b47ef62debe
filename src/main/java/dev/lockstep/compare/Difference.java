package dev.lockstep.compare;

import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A row that is missing (no target), extra (no source) or changed. */
public record Difference(Key key, @Nullable Row source, @Nullable Row target)
    implements Serializable {
  public Finding.Type kind() {
    if (source == null) {
      return Finding.Type.EXTRA;
    }
    return target == null ? Finding.Type.MISSING : Finding.Type.CHANGED;
  }

  public @Nullable Row on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  /** Roughly the bytes of heap that its rows hold. */
  public long weight() {
    return (source == null ? 0 : source.weight()) + (target == null ? 0 : target.weight());
  }

  /** A column's value, which is null on a side that has no row. */
  public @Nullable String value(Side side, int column) {
    Row row = on(side);
    return row == null ? null : row.get(column);
  }
}
