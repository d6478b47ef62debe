package dev.lockstep.model;

import dev.lockstep.model.spec.Filter;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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

  /** Whether an index leads with the key's columns, in their order. A constant needs none. */
  public boolean keyIsIndexed() {
    return leadsAnIndex(
        keyNames().stream()
            .filter(name -> !table.hasExpression(name, Derivation.Expression.Form.CONSTANT))
            .toList());
  }

  /** Whether the store can go through the keys in order, as they are in one table's index. */
  public boolean keyIsStored() {
    Derivation made = table.madeBy();
    return made.shards().size() < 2
        && made.latest() == null
        && keyNames().stream().noneMatch(made.expressions()::containsKey);
  }

  /**
   * The key's columns that a look-up should test. An expression would hide an index that serves the
   * others.
   */
  public List<String> lookUpNames() {
    List<String> varying =
        keyNames().stream()
            .filter(name -> !table.hasExpression(name, Derivation.Expression.Form.CONSTANT))
            .toList();
    List<String> stored =
        varying.stream()
            .filter(name -> !table.hasExpression(name, Derivation.Expression.Form.COMPUTED))
            .toList();
    boolean serve =
        !stored.isEmpty()
            && !leadsAnIndex(varying)
            && table.indexes().stream()
                .anyMatch(index -> !index.isEmpty() && stored.containsAll(index));
    return serve ? stored : varying;
  }

  /** Whether an expression in the key has every look-up read the whole table. */
  public boolean lookUpScans() {
    return lookUpNames().stream()
            .anyMatch(name -> table.hasExpression(name, Derivation.Expression.Form.COMPUTED))
        && !keyIsIndexed();
  }

  /** The same fields of one of its shards. */
  public Projection of(Derivation.ShardTable shard) {
    TableSchema own = shard.table();
    return new Projection(
        own,
        fields.stream()
            .map(
                field ->
                    new Field(
                        own.column(field.column().name()).orElseThrow(),
                        field.counterpart(),
                        field.comparedAs()))
            .toList(),
        key,
        filter);
  }

  /** The stored table behind it, with the columns that make its key for the key. */
  public Projection asStreamed() {
    if (table.derivation() == null) {
      return this;
    }
    TableSchema base = table.madeBy().base();
    List<String> inKey =
        keyNames().stream().flatMap(name -> table.inputsOf(name).stream()).distinct().toList();
    return new Projection(
        base,
        Stream.concat(
                inKey.stream(),
                fields.stream().flatMap(field -> table.inputsOf(field.column().name()).stream()))
            .distinct()
            .map(name -> Field.asStored(base.column(name).orElseThrow()))
            .toList(),
        IntStream.range(0, inKey.size()).boxed().toList(),
        filter);
  }

  private boolean leadsAnIndex(List<String> names) {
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
