package dev.lockstep.spi;

/** The number of rows in a leaf, and the sum of their hashes modulo 2<sup>64</sup>. */
public record Checksum(long rows, long sum) {
  public static final Checksum EMPTY = new Checksum(0, 0);

  public Checksum plus(Checksum other) {
    return new Checksum(rows + other.rows, sum + other.sum);
  }
}
