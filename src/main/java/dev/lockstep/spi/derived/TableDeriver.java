package dev.lockstep.spi.derived;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Column;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.model.spec.UserSql;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.SupportsDerivedTables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes one shard, or the only table of a side, as the user's query and expressions make it.
 */
record TableDeriver(Store store, Side side, Shard shard) {

  /** The table, or the result of the query that stands in for it. */
  TableSchema base(@Nullable UserSql query) {
    if (query == null) {
      return store.describe(shard.table());
    }
    return blaming(
        query,
        () -> {
          CheckedSql sql = CheckedSql.of(query.text(), shard, sqlStore());
          List<Column> columns;
          try {
            columns =
                sqlStore()
                    .columnsOf(TableSchema.ofQuery(shard.table(), List.of(), sql.text()), null);
          } catch (UnavailableException away) {
            throw away;
          } catch (LockstepException refused) {
            throw new LockstepException(
                refused.getMessage() + ". A query must be one SELECT, and runs read-only", refused);
          }
          Set<String> names = new HashSet<>();
          for (Column column : columns) {
            if (!names.add(column.name())) {
              throw new LockstepException(
                  "it returns two columns named " + column.name() + ". Give each a name with AS");
            }
          }
          return TableSchema.ofQuery(shard.table(), columns, sql.text());
        });
  }

  /**
   * The base, with a column for each expression. One takes the place of a stored column of its
   * name.
   *
   * @param aliases further names for stored columns
   * @param ranked whether only the latest row of each key may be read
   */
  TableSchema derive(
      TableSchema base, Map<String, UserSql> expect, Map<String, String> aliases, boolean ranked) {
    boolean losesIndexes = ranked && !sqlStore().filtersBeneathWindows();
    if (expect.isEmpty() && aliases.isEmpty() && !losesIndexes) {
      return base;
    }
    Map<String, Column> columns = new LinkedHashMap<>();
    base.columns().forEach(column -> columns.put(column.name(), column));
    Map<String, Derivation.Expression> expressions = new LinkedHashMap<>();
    List<List<String>> indexed = new ArrayList<>();
    BiConsumer<String, Made> add =
        (name, made) -> {
          columns.put(name, made.column().named(name));
          expressions.put(name, made.expression());
        };
    aliases.forEach((name, stored) -> add.accept(name, alias(base, stored, stored)));
    expect.forEach(
        (name, sql) -> {
          Made made = blaming(sql, () -> make(base, sql));
          add.accept(name, made);
          if (made.expression().form() == Derivation.Expression.Form.COMPUTED
              && base.stored()
              && sqlStore().isIndexed(base, made.expression().sql(), made.column().type())) {
            indexed.add(List.of(name));
          }
        });
    Derivation derivation =
        new Derivation(base.madeBy().base(), base.madeBy().query(), expressions, null, List.of());
    base.indexes().forEach(index -> indexed.addAll(spellings(index, expressions)));
    return new TableSchema(
        base.name(),
        List.copyOf(columns.values()),
        base.uniqueKeys().stream()
            .flatMap(
                key ->
                    spellings(key, expressions).stream()
                        .filter(names -> names.size() == key.size()))
            .toList(),
        losesIndexes ? List.of() : indexed.stream().filter(index -> !index.isEmpty()).toList(),
        base.estimatedRows(),
        base.stored(),
        derivation);
  }

  /**
   * Some stored columns by their own names and by their aliases, as far as they can still be read.
   */
  private static List<List<String>> spellings(
      List<String> stored, Map<String, Derivation.Expression> expressions) {
    Map<String, String> aliases = new HashMap<>();
    expressions.forEach(
        (name, expression) -> {
          if (expression.form() == Derivation.Expression.Form.ALIAS) {
            aliases.put(expression.inputs().get(0), name);
          }
        });
    return Stream.of(
            stored.stream().takeWhile(name -> !expressions.containsKey(name)).toList(),
            stored.stream()
                .takeWhile(name -> aliases.containsKey(name) || !expressions.containsKey(name))
                .map(name -> aliases.getOrDefault(name, name))
                .toList())
        .distinct()
        .toList();
  }

  private record Made(Column column, Derivation.Expression expression) {}

  private static Made alias(TableSchema base, String stored, String written) {
    Column column = base.column(stored).orElseThrow();
    return new Made(
        column,
        new Derivation.Expression(
            Derivation.Expression.Form.ALIAS, written, written, List.of(column.name()), null));
  }

  private Made make(TableSchema base, UserSql written) {
    CheckedSql sql = CheckedSql.of(written.text(), shard, sqlStore());
    List<String> inputs = sql.inputs(base);
    if (sql.tokens().size() == 1 && inputs.size() == 1) {
      return alias(base, inputs.get(0), written.text());
    }
    Column column = sqlStore().columnsOf(base, sql.text()).get(0);
    Optional<String> constant =
        inputs.isEmpty() && !sql.hasSubquery() ? valueOf(column, sql.text()) : Optional.empty();
    return new Made(
        constant.isEmpty()
            ? column
            : new Column(
                column.name(),
                column.type(),
                false,
                column.type().array() ? null : Column.naturalOrder(column.kind()),
                column.collation(),
                null),
        new Derivation.Expression(
            constant.isEmpty()
                ? Derivation.Expression.Form.COMPUTED
                : Derivation.Expression.Form.CONSTANT,
            written.text(),
            sql.text(),
            inputs,
            constant.orElse(null)));
  }

  /** Empty if it is NULL, or cannot be worked out without a row. */
  private Optional<String> valueOf(Column column, String expression) {
    Column named = column.named("c");
    TableSchema one =
        TableSchema.ofQuery(shard.table(), List.of(), "SELECT (" + expression + "\n) AS c");
    List<Row> rows = new ArrayList<>();
    try {
      named = named.named(sqlStore().columnsOf(one, null).get(0).name());
      store
          .reader(
              new Projection(
                  TableSchema.ofQuery(
                      shard.table(), List.of(named), requireNonNull(one.madeBy().query())),
                  List.of(Projection.Field.asStored(named)),
                  List.of(0),
                  Filter.NONE))
          .scan(new RowSelection.Everything(), rows::add);
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException needsARow) {
      return Optional.empty();
    }
    return rows.size() == 1 ? Optional.ofNullable(rows.get(0).get(0)) : Optional.empty();
  }

  private SupportsDerivedTables sqlStore() {
    if (store instanceof SupportsDerivedTables able) {
      return able;
    }
    throw new LockstepException(
        "the " + side + " runs no SQL, so it takes no query, expect or latest-by");
  }

  private <T> T blaming(UserSql sql, Supplier<T> step) {
    try {
      return step.get();
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException refused) {
      throw sql.error(shard.table(), refused.getMessage());
    }
  }
}
