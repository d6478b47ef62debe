package dev.lockstep.model;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A table, as its connector describes it.
 *
 * @param uniqueKeys sets of columns that are unique and never null, the primary key first
 * @param indexes the columns of each index that can serve a range of keys
 * @param stored false for a view or another table whose rows live elsewhere, where its keys may
 *     repeat
 */
public record TableSchema(
    TableName name,
    List<Column> columns,
    List<List<String>> uniqueKeys,
    List<List<String>> indexes,
    long estimatedRows,
    boolean stored)
    implements Serializable {

  /** The column that a name picks, if it picks exactly one. */
  public Optional<Column> column(String written) {
    List<Column> matches = NameMatching.matching(written, columns, Column::name);
    return matches.size() == 1 ? Optional.of(matches.get(0)) : Optional.empty();
  }

  /** This table, with one column read in another way. */
  public TableSchema replacing(Column old, Column replacement) {
    return new TableSchema(
        name,
        columns.stream().map(column -> column.equals(old) ? replacement : column).toList(),
        uniqueKeys,
        indexes,
        estimatedRows,
        stored && replacement.readAs() == null);
  }
}
