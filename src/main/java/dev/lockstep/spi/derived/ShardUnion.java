package dev.lockstep.spi.derived;

import static java.util.stream.Collectors.toMap;

import dev.lockstep.model.Column;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.Shard;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The definition of the table that some shards make together. */
final class ShardUnion {
  private ShardUnion() {}

  /** Fails unless all have the same columns, of the same types, but for those that are ignored. */
  static void requireAlike(List<Shard> shards, List<TableSchema> tables, List<String> ignored) {
    Map<String, String> first = types(tables.get(0), ignored);
    for (int i = 1; i < tables.size(); i++) {
      Map<String, String> own = types(tables.get(i), ignored);
      for (String column : Stream.concat(first.keySet().stream(), own.keySet().stream()).toList()) {
        if (!Objects.equals(first.get(column), own.get(column))) {
          throw new LockstepException(
              "the shards differ: column %s is %s in %s and %s in %s. Make them alike, or ignore the column"
                  .formatted(
                      column,
                      first.getOrDefault(column, "absent"),
                      shards.get(0).label(),
                      own.getOrDefault(column, "absent"),
                      shards.get(i).label()));
        }
      }
    }
  }

  /** The length of a query's text may depend on the shard's name. */
  private static Map<String, String> types(TableSchema table, List<String> ignored) {
    return table.columns().stream()
        .filter(column -> ignored.stream().noneMatch(column.name()::equalsIgnoreCase))
        .collect(
            toMap(
                Column::name,
                column ->
                    table.madeBy().query() == null ? column.declared() : column.type().stored(),
                (one, same) -> one,
                LinkedHashMap::new));
  }

  static TableSchema of(TableName name, List<Derivation.ShardTable> shards) {
    List<TableSchema> tables = shards.stream().map(Derivation.ShardTable::table).toList();
    TableSchema first = tables.get(0);
    Derivation made = first.madeBy();
    Derivation derivation =
        new Derivation(made.base(), made.query(), made.expressions(), null, shards);
    if (tables.size() == 1) {
      return new TableSchema(
          first.name(),
          first.columns(),
          first.uniqueKeys(),
          first.indexes(),
          first.estimatedRows(),
          first.stored(),
          derivation);
    }
    return new TableSchema(
        name,
        first.columns().stream()
            .filter(
                column ->
                    tables.stream().allMatch(table -> table.column(column.name()).isPresent()))
            .map(column -> shared(column, tables))
            .toList(),
        List.of(),
        first.indexes().stream()
            .filter(index -> tables.stream().allMatch(table -> table.indexes().contains(index)))
            .toList(),
        tables.stream().mapToLong(TableSchema::estimatedRows).sum(),
        false,
        derivation);
  }

  private static Column shared(Column first, List<TableSchema> tables) {
    List<Column> all =
        tables.stream().map(table -> table.column(first.name()).orElseThrow()).toList();
    return new Column(
        first.name(),
        first.type(),
        all.stream().anyMatch(Column::nullable),
        all.stream().allMatch(column -> Objects.equals(column.order(), first.order()))
            ? first.order()
            : null,
        first.collation(),
        first.generatedAs(),
        null,
        first.emptyIsNull());
  }
}
