package dev.lockstep.watch;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.UserSql;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsDerivedTables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Works out the keys that are expressions, for the changes of one server's stream. Each table's
 * rows get a further column for each of its expressions, in which the server has put the value if
 * it is part of a key. The row need not exist any longer. A change that is left without its key
 * costs a sweep. One thread owns it.
 */
public final class StreamedKeyEvaluator {
  private static final Logger LOG = LoggerFactory.getLogger(StreamedKeyEvaluator.class);

  /** The other side's key may change with no word in this stream. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Each row is a part of a union, and a server's parser has only so much stack. */
  private static final int ROWS_AT_ONCE = 500;

  /** {@code comparison} is null until both sides have answered. */
  private record Described(@Nullable Comparison comparison, long at) {}

  private final Stores stores;
  private final Side side;
  private final int server;
  private final Map<TableName, List<String>> layouts = new HashMap<>();
  private final Map<TablePair, Described> described = new HashMap<>();
  private Map<TableName, List<TablePair>> pairs = Map.of();

  public StreamedKeyEvaluator(Stores stores, Side side, int server) {
    this.stores = stores;
    this.side = side;
    this.server = server;
  }

  public List<StreamEvent> complete(List<StreamEvent> batch) {
    List<StreamEvent> events = new ArrayList<>(batch.size());
    Map<TableName, List<Integer>> waiting = new HashMap<>();
    for (StreamEvent event : batch) {
      if (event instanceof StreamEvent.ColumnLayout layout) {
        evaluate(events, waiting);
        layouts.put(layout.table(), layout.columns());
        pairs.getOrDefault(layout.table(), List.of()).forEach(described::remove);
        events.add(extended(layout.table()));
        continue;
      }
      events.add(event);
      if (event instanceof StreamEvent.Following following) {
        evaluate(events, waiting);
        follow(following.pairs());
        pairs.keySet().stream()
            .filter(layouts::containsKey)
            .map(this::extended)
            .forEach(events::add);
      } else if (event instanceof StreamEvent.Change change && pairs.containsKey(change.table())) {
        waiting.computeIfAbsent(change.table(), unused -> new ArrayList<>()).add(events.size() - 1);
      }
    }
    evaluate(events, waiting);
    return events;
  }

  private void follow(List<TablePair> all) {
    pairs = new HashMap<>();
    described.clear();
    all.stream()
        .filter(
            pair ->
                !pair.scope().transforms().on(side).expect().isEmpty()
                    && pair.scope().transforms().on(side).query() == null)
        .forEach(
            pair ->
                pair.tablesOn(side, server)
                    .forEach(
                        table ->
                            pairs.computeIfAbsent(table, unused -> new ArrayList<>()).add(pair)));
  }

  /** The expressions over a table, as they are written. */
  private List<String> written(TableName table) {
    return pairs.getOrDefault(table, List.of()).stream()
        .flatMap(pair -> pair.scope().transforms().on(side).expect().values().stream())
        .map(UserSql::text)
        .distinct()
        .toList();
  }

  private StreamEvent extended(TableName table) {
    return new StreamEvent.ColumnLayout(
        table,
        Stream.concat(
                requireNonNull(layouts.get(table)).stream(),
                written(table).stream().map(Derivation.Expression::streamedAs))
            .toList());
  }

  /**
   * Puts longer rows in the changes that wait, which are given by their places among the events.
   */
  private void evaluate(List<StreamEvent> events, Map<TableName, List<Integer>> waiting) {
    waiting.forEach(
        (table, places) -> {
          List<String> written = written(table);
          List<List<@Nullable String>> rows = new ArrayList<>();
          UnaryOperator<@Nullable Row> lengthen =
              row -> {
                if (row == null) {
                  return null;
                }
                List<@Nullable String> values = new ArrayList<>(row.values());
                written.forEach(unused -> values.add(null));
                rows.add(values);
                return new Row(values);
              };
          for (int place : places) {
            StreamEvent.Change change = (StreamEvent.Change) events.get(place);
            events.set(
                place,
                new StreamEvent.Change(
                    table,
                    change.insert(),
                    lengthen.apply(change.before()),
                    lengthen.apply(change.after()),
                    change.omitted(),
                    change.unknown(),
                    change.begun(),
                    change.place()));
          }
          requireNonNull(pairs.get(table)).stream()
              .flatMap(pair -> comparison(pair).stream())
              .map(comparison -> computedKey(comparison, table))
              .forEach(
                  expressions ->
                      fill(rows, expressions, layouts.getOrDefault(table, List.of()), written));
        });
    waiting.clear();
  }

  private void fill(
      List<List<@Nullable String>> rows,
      Projection expressions,
      List<String> layout,
      List<String> written) {
    TableSchema table = expressions.table();
    List<String> inputs =
        expressions.keyNames().stream()
            .flatMap(name -> table.inputsOf(name).stream())
            .distinct()
            .toList();
    if (inputs.isEmpty() || !layout.containsAll(inputs)) {
      return;
    }
    List<Column> columns =
        inputs.stream().map(name -> table.madeBy().base().column(name).orElseThrow()).toList();
    Function<List<@Nullable String>, Row> given =
        row ->
            new Row(
                inputs.stream()
                    .<@Nullable String>map(name -> row.get(layout.indexOf(name)))
                    .toList());
    List<List<@Nullable String>> shown =
        rows.stream()
            .filter(row -> given.apply(row).values().stream().allMatch(Objects::nonNull))
            .toList();
    try {
      for (int from = 0; from < shown.size(); from += ROWS_AT_ONCE) {
        List<List<@Nullable String>> some =
            shown.subList(from, Math.min(shown.size(), from + ROWS_AT_ONCE));
        List<Row> values =
            ((SupportsDerivedTables) stores.servers(side).get(server))
                .evaluate(expressions, columns, some.stream().map(given).toList());
        for (int field = 0; field < expressions.fields().size(); field++) {
          int place =
              layout.size()
                  + written.indexOf(
                      table.expression(expressions.keyNames().get(field)).orElseThrow().written());
          for (int row = 0; row < some.size(); row++) {
            some.get(row).set(place, values.get(row).get(field));
          }
        }
      }
    } catch (LockstepException failure) {
      LOG.warn(
          "The keys of some changes to {} could not be worked out: {}",
          table.name(),
          failure.getMessage());
    }
  }

  /** While a side is away, it is the last that was known. */
  private Optional<Comparison> comparison(TablePair pair) {
    Described known = described.get(pair);
    if (known == null || System.nanoTime() - known.at() > FRESH_NANOS) {
      Comparison comparison = known == null ? null : known.comparison();
      try {
        comparison = new Comparison(stores.describe(pair));
      } catch (LockstepException failure) {
        LOG.debug("{} could not be described", pair.id(), failure);
      }
      known = new Described(comparison, System.nanoTime());
      described.put(pair, known);
    }
    return Optional.ofNullable(known.comparison());
  }

  /** The part of one table's key that SQL computes. */
  private Projection computedKey(Comparison comparison, TableName table) {
    Projection whole = comparison.projection(side);
    TableSchema own =
        whole.table().madeBy().shards().stream()
            .filter(each -> each.shard().server() == server && each.shard().table().equals(table))
            .map(Derivation.ShardTable::table)
            .findFirst()
            .orElse(whole.table());
    List<Projection.Field> fields =
        whole.keyNames().stream()
            .filter(name -> own.hasExpression(name, Derivation.Expression.Form.COMPUTED))
            .map(name -> Projection.Field.asStored(own.column(name).orElseThrow()))
            .toList();
    return new Projection(
        own, fields, IntStream.range(0, fields.size()).boxed().toList(), Filter.NONE);
  }
}
