package dev.lockstep.load;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.write.Warehouse;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A source's table and the table that it is loaded into, as they are defined now. */
public final class LoadedTable {
  private static final Set<Kind> KEY_KINDS =
      EnumSet.of(
          Kind.INTEGER,
          Kind.DECIMAL,
          Kind.TEXT,
          Kind.CHAR,
          Kind.UUID,
          Kind.BINARY,
          Kind.DATE,
          Kind.TIME,
          Kind.TIMESTAMP,
          Kind.TIMESTAMP_WITH_ZONE);

  private final Stores stores;
  private final TablePair pair;
  private final Comparison whole;
  private final Comparison byKey;
  private final Projection rows;
  private final SourceKeys keys;

  /** Fails if the copy lacks a column, or has one that the source's values cannot go into. */
  public LoadedTable(Stores stores, TablePair pair) {
    PairDefinition found = stores.describe(pair);
    Comparison own = survey(found.source(), pair);
    this.stores = stores;
    this.pair = pair;
    Comparison asDeclared = compare(found, own.keyNames(), pair.scope().columns());
    this.whole = compare(unrounded(asDeclared), own.keyNames(), pair.scope().columns());
    this.byKey = compare(found, own.keyNames(), own.keyNames());
    Projection compared = asDeclared.projection(Side.SOURCE);
    List<Projection.Field> fields = new ArrayList<>(compared.fields());
    for (ColumnPair column : own.columns()) {
      if (fields.stream().noneMatch(field -> field.column().name().equals(column.name()))) {
        fields.add(asText(column.on(Side.SOURCE), found.target()));
      }
    }
    this.rows = new Projection(compared.table(), fields, compared.key(), compared.filter());
    this.keys = new SourceKeys(stores.source(), compared);
  }

  /** Creates the copy, or adds the columns that it lacks. */
  public static LoadedTable provide(Stores stores, TablePair pair) {
    Comparison own = survey(stores.source().describe(pair.source()), pair);
    Warehouse warehouse = stores.warehouse();
    warehouse.createOrExtend(
        pair.target(),
        columnsFor(own, pair, warehouse),
        own.keyNames().stream().map(name -> copied(name, pair)).toList());
    return new LoadedTable(stores, pair);
  }

  /**
   * The source's table against itself, which tells its key and its columns. Fails if it cannot be
   * loaded.
   */
  public static Comparison survey(TableSchema source, TablePair pair) {
    Scope scope = pair.scope();
    Comparison own =
        new Comparison(
            new PairDefinition(
                new TablePair(
                    pair.source(),
                    pair.source(),
                    new Scope(
                        scope.key(),
                        scope.ignore(),
                        scope.columns(),
                        Map.of(),
                        false,
                        scope.sourceFilter(),
                        Filter.NONE),
                    pair.byWildcard()),
                source,
                source));
    if (!own.notCompared().isEmpty()) {
      throw new LockstepException(pair.source() + " cannot be loaded: " + own.notCompared().get(0));
    }
    Projection projection = own.projection(Side.SOURCE);
    if (own.wholeRowKey() || (!source.uniqueKeys().isEmpty() && !projection.keyIsUnique())) {
      throw new LockstepException(
          pair.source()
              + " cannot be loaded without a unique key. Give it a primary key, or name its unique"
              + " columns under key");
    }
    for (Projection.Field field : projection.keyFields()) {
      Column column = field.column();
      if (column.order() == null
          || !KEY_KINDS.contains(column.kind())
          || column.type().array()
          || (column.nullable() && own.key().size() > 1)) {
        throw new LockstepException(
            "%s cannot be cut into ranges by %s, which is %s%s. Name another key: numbers, text, UUIDs, bytes or times that are never NULL"
                .formatted(
                    pair.source(),
                    column.name(),
                    column.declared(),
                    column.nullable() ? " and may be NULL" : ""));
      }
    }
    return own;
  }

  /** The columns that a new copy would have. */
  public static List<Column> columnsFor(Comparison own, TablePair pair, Warehouse warehouse) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (ColumnPair column : own.columns()) {
      String name = copied(column.name(), pair);
      try {
        if (columns.put(
                name.toLowerCase(Locale.ROOT), warehouse.columnFor(column.on(Side.SOURCE), name))
            != null) {
          throw new LockstepException(
              "two columns would both be "
                  + name
                  + ", as case does not count. Give one another name under rename");
        }
      } catch (LockstepException unfit) {
        throw new LockstepException(pair.source() + ": " + unfit.getMessage(), unfit);
      }
    }
    return List.copyOf(columns.values());
  }

  private static String copied(String column, TablePair pair) {
    return NameMatching.matching(column, pair.scope().renames().entrySet(), Map.Entry::getKey)
        .stream()
        .findFirst()
        .map(Map.Entry::getValue)
        .orElse(column);
  }

  /**
   * A load rounds nothing, so a decimal or a time is compared as if both columns had the same
   * digits.
   */
  private static PairDefinition unrounded(Comparison comparison) {
    PairDefinition found = comparison.definition();
    TableSchema copy = found.target();
    List<Column> columns = new ArrayList<>(copy.columns());
    for (ColumnPair pair : comparison.columns()) {
      Column column = pair.on(Side.TARGET);
      Type own = pair.on(Side.SOURCE).type();
      if (pair.rounds() && column.kind() != Kind.FLOAT && own.kind() != Kind.FLOAT) {
        Type type =
            Type.scalar(
                column.declared(),
                column.type().stored(),
                column.kind(),
                own.precision(),
                own.size());
        columns.set(
            columns.indexOf(column),
            new Column(
                column.name(), type, column.nullable(), column.order(), column.collation(), null));
      }
    }
    return new PairDefinition(
        found.pair(),
        found.source(),
        new TableSchema(
            copy.name(),
            columns,
            copy.uniqueKeys(),
            copy.indexes(),
            copy.estimatedRows(),
            copy.stored()));
  }

  private static Comparison compare(PairDefinition found, List<String> key, List<String> columns) {
    TablePair pair = found.pair();
    Scope scope = pair.scope();
    return new Comparison(
        new PairDefinition(
            new TablePair(
                pair.source(),
                pair.target(),
                new Scope(
                        key,
                        scope.ignore(),
                        columns,
                        scope.renames(),
                        false,
                        scope.sourceFilter(),
                        Filter.NONE)
                    .allowing(
                        columns.equals(scope.columns()) ? scope.leeway() : ComparisonRules.NONE),
                pair.byWildcard()),
            found.source(),
            found.target()));
  }

  /**
   * A value that nothing can be compared with, as a shape, is still loaded as the text that it
   * travels in.
   */
  private Projection.Field asText(Column source, TableSchema copy) {
    Column column =
        copy.column(copied(source.name(), pair))
            .orElseThrow(
                () ->
                    new LockstepException(
                        "%s lacks the new column %s. The next run adds it"
                            .formatted(name(), source.name())));
    if (column.kind() != Kind.TEXT) {
      throw new LockstepException(
          "%s: column %s is %s on the source, which does not go into %s. Give it another type there, or ignore it"
              .formatted(pair.source(), source.name(), source.declared(), column.declared()));
    }
    return new Projection.Field(source, column, source.kind());
  }

  public TablePair pair() {
    return pair;
  }

  /** The copy's name in the ledger. */
  String name() {
    return warehouse().fullName(pair.target());
  }

  Warehouse warehouse() {
    return stores.warehouse();
  }

  /** Of every column that can be compared. */
  Comparison whole() {
    return whole;
  }

  /** Of the key alone. */
  Comparison byKey() {
    return byKey;
  }

  /** What is loaded: the fields of {@link #whole}, and then any others. */
  Projection rows() {
    return rows;
  }

  SourceKeys keys() {
    return keys;
  }

  TableReader reader(Side side, Projection projection) {
    return stores.on(side).reader(projection);
  }

  Optional<Comparator<Key>> order() {
    return KeyOrder.of(rows);
  }

  /** The order, if the copy sorts keys in it too. */
  Optional<Comparator<Key>> sharedOrder() {
    return order().filter(known -> KeyOrder.isShared(rows));
  }

  Map<String, @Nullable String> named(Key key) {
    Map<String, @Nullable String> named = new LinkedHashMap<>();
    IntStream.range(0, key.parts().size())
        .forEach(i -> named.put(whole.keyNames().get(i), key.parts().get(i)));
    return named;
  }
}
