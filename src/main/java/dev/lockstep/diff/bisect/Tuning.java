package dev.lockstep.diff.bisect;

import java.io.Serializable;

/**
 * The sizes that the diff works in.
 *
 * @param leafRows rows under one checksum in the first pass
 * @param leavesPerChunk leaves in one unit of work
 * @param readRows a differing leaf of at most this many rows is read; a larger one is split
 * @param factor the pieces that a differing leaf is split into
 * @param batchRows rows that one read aims for
 * @param memoryBytes heap that one read may hold before it spills to disk
 */
public record Tuning(
    int leafRows, int leavesPerChunk, int readRows, int factor, int batchRows, long memoryBytes)
    implements Serializable {
  public static final Tuning DEFAULT = new Tuning(4096, 256, 256, 32, 16_384, 32L << 20);

  private static final int FEWEST_LEAF_ROWS = 512;
  private static final int MOST_LEAF_ROWS = 65_536;
  private static final int FEWEST_LEAVES = 512;
  private static final int MOST_LEAVES = 32_768;
  private static final int FEWEST_CHUNKS = 16;
  private static final int FEWEST_LEAVES_A_CHUNK = 32;

  /**
   * These sizes, fitted to a table. A small one has smaller leaves, so that a difference costs
   * little of it, and chunks enough to share out. A huge one has leaves few enough to sample.
   */
  public Tuning scaledTo(long rows) {
    long smaller = Math.min(leafRows, Math.max(FEWEST_LEAF_ROWS, rows / FEWEST_LEAVES));
    int leaf = (int) Math.max(smaller, Math.min(MOST_LEAF_ROWS, rows / MOST_LEAVES));
    long most = Math.min(leavesPerChunk, (long) leavesPerChunk * leafRows / leaf);
    long leaves = Math.min(most, Math.max(FEWEST_LEAVES_A_CHUNK, rows / leaf / FEWEST_CHUNKS));
    return new Tuning(leaf, (int) Math.max(1, leaves), readRows, factor, batchRows, memoryBytes);
  }

  /** These sizes, with chunks that hold the long queries which scattered keys call for. */
  Tuning scattered() {
    return new Tuning(leafRows, leavesPerChunk * 4, readRows, factor, batchRows, memoryBytes);
  }

  /** These sizes, with chunks of at most about so many rows. */
  public Tuning chunksOf(long rows) {
    int leaf = (int) Math.max(1, Math.min(leafRows, rows));
    return new Tuning(
        leaf,
        (int) Math.max(1, Math.min(leavesPerChunk, rows / leaf)),
        readRows,
        factor,
        batchRows,
        memoryBytes);
  }

  public Tuning splitting(int newFactor, int newReadRows) {
    return new Tuning(leafRows, leavesPerChunk, newReadRows, newFactor, batchRows, memoryBytes);
  }
}
