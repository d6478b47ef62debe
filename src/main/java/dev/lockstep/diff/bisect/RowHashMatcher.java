package dev.lockstep.diff.bisect;

import dev.lockstep.model.Row;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Cancels the rows whose hashes both sides have, and is left with the keys of the others. Rows that
 * come in the same order cancel with no look-up.
 */
final class RowHashMatcher {
  private static final int LOOKAHEAD = 8;

  /** A hash that one side has more often than the other; the source, if the count is positive. */
  private record Surplus(int count, Row key) {}

  private final int keyColumns;
  private final long memoryBytes;
  private final Map<Long, Surplus> loose = new LinkedHashMap<>();

  /** The source's keys, end to end. As objects, they would be most of the collector's work. */
  private final StringBuilder keyText = new StringBuilder();

  /** Where each column of each key ends in that text, after a 0 for the start. */
  private int[] ends;

  private long[] hashes = new long[1024];
  private int sourceRows;
  private long targetRows;
  private int next;
  private long heldBytes;

  /** The keys must hold no NULL, as keys that are cut into ranges do not. */
  RowHashMatcher(int keyColumns, long memoryBytes) {
    this.keyColumns = keyColumns;
    this.memoryBytes = memoryBytes;
    this.ends = new int[hashes.length * keyColumns + 1];
  }

  void addSource(long hash, Row key) {
    heldBytes += key.weight();
    if (heldBytes > memoryBytes) {
      return;
    }
    if (sourceRows == hashes.length) {
      hashes = Arrays.copyOf(hashes, 2 * sourceRows);
      ends = Arrays.copyOf(ends, hashes.length * keyColumns + 1);
    }
    for (int column = 0; column < keyColumns; column++) {
      ends[sourceRows * keyColumns + column + 1] = keyText.append(key.get(column)).length();
    }
    hashes[sourceRows++] = hash;
  }

  /** Must follow all of the source's rows. */
  void addTarget(long hash, Row key) {
    targetRows++;
    for (int at = next; at < Math.min(sourceRows, next + LOOKAHEAD); at++) {
      if (hashes[at] == hash) {
        loosenUpTo(at);
        next++;
        return;
      }
    }
    heldBytes += key.weight();
    if (heldBytes <= memoryBytes) {
      loosen(hash, new Surplus(-1, key));
    }
  }

  private void loosenUpTo(int end) {
    for (; next < end; next++) {
      String[] key = new String[keyColumns];
      for (int column = 0, at = next * keyColumns; column < keyColumns; column++, at++) {
        key[column] = keyText.substring(ends[at], ends[at + 1]);
      }
      loosen(hashes[next], new Surplus(1, Row.of(key)));
    }
  }

  private void loosen(long hash, Surplus more) {
    loose.merge(
        hash,
        more,
        (held, added) ->
            held.count() + added.count() == 0
                ? null
                : new Surplus(held.count() + added.count(), held.key()));
  }

  /** The key columns of the rows that did not cancel; empty if the rows were too many to hold. */
  Optional<List<Row>> rest() {
    loosenUpTo(sourceRows);
    return heldBytes > memoryBytes
        ? Optional.empty()
        : Optional.of(loose.values().stream().map(Surplus::key).toList());
  }

  RowCounts tally() {
    return new RowCounts(sourceRows, targetRows);
  }
}
