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
public record BisectSizes(
    int leafRows, int leavesPerChunk, int readRows, int factor, int batchRows, long memoryBytes)
    implements Serializable {
  public static final BisectSizes DEFAULT = new BisectSizes(4096, 256, 256, 32, 16_384, 32L << 20);

  private static final int MIN_LEAF_ROWS = 512;
  private static final int MAX_LEAF_ROWS = 65_536;
  private static final int MIN_LEAVES = 512;
  private static final int MAX_LEAVES = 32_768;
  private static final int MIN_CHUNKS = 16;
  private static final int MIN_LEAVES_A_CHUNK = 32;

  /**
   * These sizes, fitted to a table. A small one has smaller leaves, so that a difference costs
   * little of it, and chunks enough to share out. A huge one has leaves few enough to sample.
   */
  public BisectSizes scaledTo(long rows) {
    long smaller = Math.min(leafRows, Math.max(MIN_LEAF_ROWS, rows / MIN_LEAVES));
    int leaf = (int) Math.max(smaller, Math.min(MAX_LEAF_ROWS, rows / MAX_LEAVES));
    long most = Math.min(leavesPerChunk, (long) leavesPerChunk * leafRows / leaf);
    long leaves = Math.min(most, Math.max(MIN_LEAVES_A_CHUNK, rows / leaf / MIN_CHUNKS));
    return new BisectSizes(
        leaf, (int) Math.max(1, leaves), readRows, factor, batchRows, memoryBytes);
  }

  /** These sizes, with chunks that hold the long queries which scattered keys call for. */
  BisectSizes scattered() {
    return new BisectSizes(leafRows, leavesPerChunk * 4, readRows, factor, batchRows, memoryBytes);
  }

  /** These sizes, with chunks of at most about so many rows. */
  public BisectSizes chunksOf(long rows) {
    int leaf = (int) Math.max(1, Math.min(leafRows, rows));
    return new BisectSizes(
        leaf,
        (int) Math.max(1, Math.min(leavesPerChunk, rows / leaf)),
        readRows,
        factor,
        batchRows,
        memoryBytes);
  }

  public BisectSizes splitting(int newFactor, int newReadRows) {
    return new BisectSizes(
        leafRows, leavesPerChunk, newReadRows, newFactor, batchRows, memoryBytes);
  }
}
