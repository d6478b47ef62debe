package dev.lockstep.load;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger keeps of loads, by the full name of the table that is loaded into. Every write is
 * on disk when it returns. Safe for use by several threads.
 */
public interface LoadLog {
  /**
   * Since when the ledger has known all that is in a table.
   *
   * @param owner also marks the table itself, and is part of every job's id
   * @param source the source's table and its key
   * @param order in which the source sorted that key
   * @param bounded whether the table is known to hold no key above the ranges
   * @param migbqMark how far migbq had come
   */
  record Takeover(
      String owner, String source, String order, boolean bounded, @Nullable String migbqMark) {}

  Optional<Takeover> takeover(String table);

  /** Replaces the table's takeover and all its ranges, at once. */
  void begin(String table, Takeover takeover, List<LoadRange> ranges);

  /** In the order of their keys. */
  List<LoadRange> ranges(String table);

  /** Writes some ranges and deletes others, at once. */
  void save(String table, List<LoadRange> written, List<LoadRange> deleted);

  /**
   * Adds to the time until which the table's jobs are paid for, counting from now if that is later,
   * and returns it.
   */
  long payForJob(String table, long now, long millis);
}
