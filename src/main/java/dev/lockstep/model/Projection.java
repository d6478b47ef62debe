package dev.lockstep.model;

import dev.lockstep.model.spec.Filter;
import java.util.Collections;
import java.util.List;

/**
 * What to read of one side's table.
 *
 * @param fields the compared columns, in the order that both sides share
 * @param key indexes into {@code fields}
 */
public record Projection(TableSchema table, List<Field> fields, List<Integer> key, Filter filter) {
  /**
   * A column, the other side's column that it is compared with, and the meaning that they share.
   */
  public record Field(Column column, Column counterpart, Kind comparedAs) {
    /** A column's values as they travel, with no conversion. */
    public static Field asStored(Column column) {
      return new Field(column, column, column.kind());
    }

    /** The same field, seen from the other side. */
    public Field reversed() {
      return new Field(counterpart, column, comparedAs);
    }
  }

  public List<Field> keyFields() {
    return key.stream().map(fields::get).toList();
  }

  public List<String> keyNames() {
    return keyFields().stream().map(field -> field.column().name()).toList();
  }

  /** Whether an index leads with the key's columns, in their order. */
  public boolean keyIsIndexed() {
    List<String> names = keyNames();
    return table.indexes().stream()
        .anyMatch(index -> Collections.indexOfSubList(index, names) == 0);
  }

  /**
   * Whether the store itself keeps keys from repeating. One that has no indexes only declares them.
   */
  public boolean keyIsEnforced() {
    return keyIsUnique() && table.stored() && !table.indexes().isEmpty();
  }

  /** Whether no two rows can share a key. */
  public boolean keyIsUnique() {
    return table.uniqueKeys().stream().anyMatch(keyNames()::containsAll);
  }
}
