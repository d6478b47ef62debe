package dev.lockstep.watch.converge;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One key's row as a change left it, in the compared columns.
 *
 * @param existed whether the key had a row before the change
 * @param row null once deleted
 * @param unchanged columns that the change left as they were
 * @param unknown columns of which the change says nothing
 * @param shard the label of the shard that made the change, if the side has shards
 */
record RowVersion(
    Key key,
    boolean existed,
    @Nullable Row row,
    Set<Integer> unchanged,
    Set<Integer> unknown,
    @Nullable String shard) {

  /** Roughly the bytes of heap that it holds. */
  long weight() {
    return 128 + (row == null ? 0 : row.weight());
  }

  RowDigests image(List<ColumnPair> columns) {
    if (row == null) {
      return new RowDigests(existed, new long[0]);
    }
    long[] digests = new long[columns.size()];
    for (int i = 0; i < digests.length; i++) {
      String value = row.get(i);
      digests[i] = value == null ? RowDigests.NULL : columns.get(i).digest(value);
    }
    unchanged.forEach(column -> digests[column] = RowDigests.UNCHANGED);
    unknown.forEach(column -> digests[column] = RowDigests.UNKNOWN);
    return new RowDigests(existed, digests);
  }
}
