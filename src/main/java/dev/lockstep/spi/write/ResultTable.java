package dev.lockstep.spi.write;

import dev.lockstep.model.Row;
import java.util.List;

/** A table that the user asked for, to hold a result. */
public interface ResultTable {
  /** A column. A boolean's values are given as {@code 0} and {@code 1}. */
  record Heading(String name, Holds holds) {}

  enum Holds {
    BOOLEAN,
    INTEGER,
    TEXT
  }

  /** Adds rows in one transaction. */
  void append(List<Row> rows);
}
