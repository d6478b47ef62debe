package dev.lockstep.spi;

/**
 * A store's native hash of a row, worked out in Java from another store's values. One store can
 * then sum its rows in SQL while the other sends its own. Values that differ get different hashes,
 * even where the first store could not hold one. For use by one thread.
 */
public interface NativeHashInJava {
  /** Adds a field's value to the current row. Every field gets one call. */
  void addNull(int field);

  /** An integer, or a boolean as 0 or 1. */
  void addWhole(int field, long value);

  void addReal(int field, double value);

  /** In UTC. The fields need not make a real date. */
  void addMoment(int field, int year, int month, int day, long microsOfDay);

  /** A text, a decimal, a date or a UUID, as UTF-8. */
  void addText(int field, byte[] value);

  /** Returns the row's hash, and begins the next. */
  long endRow();
}
