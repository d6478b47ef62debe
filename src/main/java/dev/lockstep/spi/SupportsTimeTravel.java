package dev.lockstep.spi;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A store that keeps its tables' history, and can be read as of a moment. */
public interface SupportsTimeTravel extends Store {
  /** Has all later reads see the tables as of one new moment. */
  void freeze();

  /**
   * Has all later reads see a table as it was. One that has since been deleted is first restored
   * into the scratch schema.
   */
  void rewind(String table, Instant moment, @Nullable String scratch);
}
