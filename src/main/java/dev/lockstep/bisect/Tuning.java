package dev.lockstep.bisect;

/**
 * The sizes that the diff works in.
 *
 * @param leafRows rows under one checksum in the first pass
 * @param leavesPerChunk leaves in one query
 * @param readRows a differing leaf of at most this many rows is read; a larger one is split
 * @param factor the pieces that a differing leaf is split into
 * @param batchRows rows that one read aims for
 * @param memoryBytes heap that one read may hold before it spills to disk
 */
public record Tuning(
    int leafRows, int leavesPerChunk, int readRows, int factor, int batchRows, long memoryBytes) {
  public static final Tuning DEFAULT = new Tuning(4096, 64, 256, 32, 32_768, 32L << 20);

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
