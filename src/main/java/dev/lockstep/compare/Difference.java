package dev.lockstep.compare;

import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row that is missing (no target), extra (no source) or changed, or a key that is a duplicate.
 *
 * @param duplicate all the rows of a key that should have one, of which the others are then
 *     examples
 */
public record Difference(
    Key key, @Nullable Row source, @Nullable Row target, @Nullable Duplicate duplicate)
    implements Serializable {

  public record Duplicate(List<Row> source, List<Row> target) implements Serializable {}

  public Difference(Key key, @Nullable Row source, @Nullable Row target) {
    this(key, source, target, null);
  }

  public Finding.Type kind() {
    if (duplicate != null) {
      return Finding.Type.DUPLICATE;
    } else if (source == null) {
      return Finding.Type.EXTRA;
    }
    return target == null ? Finding.Type.MISSING : Finding.Type.CHANGED;
  }

  public @Nullable Row on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  /** All that it has of one side. */
  public List<Row> rows(Side side) {
    if (duplicate != null) {
      return side == Side.SOURCE ? duplicate.source() : duplicate.target();
    }
    Row row = on(side);
    return row == null ? List.of() : List.of(row);
  }

  /** Roughly the bytes of heap that its rows hold. */
  public long weight() {
    return (source == null ? 0 : source.weight() * rows(Side.SOURCE).size())
        + (target == null ? 0 : target.weight() * rows(Side.TARGET).size());
  }

  /** A column's value, which is null on a side that has no row. */
  public @Nullable String value(Side side, int column) {
    Row row = on(side);
    return row == null ? null : row.get(column);
  }
}
