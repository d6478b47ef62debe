package dev.lockstep.model;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table, as its connector describes it.
 *
 * @param uniqueKeys sets of columns that are unique and never null, the primary key first
 * @param indexes the columns of each index that can serve a range of keys
 * @param stored false for a view or another table whose rows live elsewhere, where its keys may
 *     repeat
 * @param derivation null for a table that is read as its catalog has it
 * @param reading null unless it has columns without types, and has been held against another table
 */
public record TableSchema(
    TableName name,
    List<Column> columns,
    List<List<String>> uniqueKeys,
    List<List<String>> indexes,
    long estimatedRows,
    boolean stored,
    @Nullable Derivation derivation,
    @Nullable UntypedReading reading)
    implements Serializable {
  public TableSchema(
      TableName name,
      List<Column> columns,
      List<List<String>> uniqueKeys,
      List<List<String>> indexes,
      long estimatedRows,
      boolean stored,
      @Nullable Derivation derivation) {
    this(name, columns, uniqueKeys, indexes, estimatedRows, stored, derivation, null);
  }

  public TableSchema(
      TableName name,
      List<Column> columns,
      List<List<String>> uniqueKeys,
      List<List<String>> indexes,
      long estimatedRows,
      boolean stored) {
    this(name, columns, uniqueKeys, indexes, estimatedRows, stored, null);
  }

  /** The result of a query, which has no key and no index. */
  public static TableSchema ofQuery(TableName name, List<Column> columns, String query) {
    return new TableSchema(
        name,
        columns,
        List.of(),
        List.of(),
        0,
        false,
        new Derivation(
            new TableSchema(name, columns, List.of(), List.of(), 0, false),
            query,
            Map.of(),
            null,
            List.of()));
  }

  /** This table with these columns, which are made in this way. */
  public TableSchema readAs(List<Column> newColumns, UntypedReading newReading) {
    return new TableSchema(
        name, newColumns, uniqueKeys, indexes, estimatedRows, stored, derivation, newReading);
  }

  /** The reading of the table that it is made from. */
  public Optional<UntypedReading> baseReading() {
    return Optional.ofNullable(madeBy().base().reading());
  }

  /** Its derivation, or else one that changes nothing. */
  public Derivation madeBy() {
    return derivation == null ? Derivation.none(this) : derivation;
  }

  public Optional<Derivation.Expression> expression(String column) {
    return derivation == null
        ? Optional.empty()
        : Optional.ofNullable(derivation.expressions().get(column));
  }

  public boolean hasExpression(String column, Derivation.Expression.Form form) {
    return expression(column).filter(expression -> expression.form() == form).isPresent();
  }

  /** The stored columns that a column is made of. */
  public List<String> inputsOf(String column) {
    return expression(column).map(Derivation.Expression::inputs).orElse(List.of(column));
  }

  /** This table, with only the newest rows of each key. */
  public TableSchema keeping(Derivation.Latest latest) {
    Derivation made = madeBy();
    return new TableSchema(
        name,
        columns,
        List.of(),
        indexes,
        estimatedRows,
        false,
        new Derivation(
            made.base(),
            made.query(),
            made.expressions(),
            latest,
            made.shards().stream()
                .map(each -> new Derivation.ShardTable(each.shard(), each.table().keeping(latest)))
                .toList()));
  }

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
        stored && replacement.readAs() == null,
        derivation,
        reading);
  }
}
