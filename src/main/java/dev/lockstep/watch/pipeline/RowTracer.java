package dev.lockstep.watch.pipeline;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.config.Config;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.RowTrace;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.SupportsPipelines;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows one row from the source through Kafka to the target, and says at which hop they part. */
public final class RowTracer {
  private final Config config;
  private final Config.Connect connect;
  private final Stores stores;
  private final Comparison comparison;

  /** It fails if the config names no Kafka Connect, or not this table. */
  public RowTracer(Config config, Stores stores, String table) {
    Config.Connect named = config.pipeline().connect();
    if (named == null) {
      throw new LockstepException(
          "trace reads the pipeline's topics. Add pipeline: {connect: URL, source: NAME, sink:"
              + " NAME} to the config");
    }
    List<TablePair> pairs =
        NameMatching.matching(
            table,
            TablePlanner.pairWatch(config, stores).pairs(),
            pair -> table.contains(".") ? pair.id() : pair.source().name());
    if (pairs.size() != 1) {
      throw new LockstepException(
          "the config has %s table %s. Name it as status --findings does"
              .formatted(pairs.isEmpty() ? "no" : "more than one", table));
    }
    if (!pairs.get(0).isPlain()) {
      throw new LockstepException(
          "trace follows a row that is copied as it is, and "
              + pairs.get(0).id()
              + " is transformed or sharded");
    }
    this.config = config;
    this.connect = named;
    this.stores = stores;
    this.comparison = new Comparison(stores.describe(pairs.get(0)));
  }

  /** The key is given as a finding prints it, or as its values alone in their order. */
  public RowTrace trace(List<String> words) {
    Key key = key(words);
    TablePair pair = comparison.definition().pair();
    ConnectTopology topology = ConnectTopology.read(new ConnectClient(connect), connect);
    topology
        .mismatch(SupportsPipelines.require(stores.source()), config.target())
        .or(() -> topology.mismatch(pair))
        .ifPresent(
            why -> {
              throw new LockstepException(why);
            });
    // Each hop is read after the one before it, so that what is on its way has had time to arrive.
    Row source = lookUp(Side.SOURCE, key);
    TopicSearch.Result search;
    try (PipelineTopics topics = new PipelineTopics(connect.brokers())) {
      search =
          new TopicSearch(topics, comparison, key)
              .in(topology.ownTopicsOf(pair.source(), topics.names()), topology.consumerGroup());
    }
    Row target = lookUp(Side.TARGET, key);
    Map.Entry<RowTrace.Parting, String> conclusion = conclude(source, search, target);
    return new RowTrace(
        comparison.table(),
        FindingWriter.bounded(comparison, config.values()).named(key),
        shown(Side.SOURCE, source),
        search.records().stream()
            .map(
                record ->
                    new RowTrace.TopicRecord(
                        record.topic(),
                        record.partition(),
                        record.offset(),
                        record.at(),
                        record.operation(),
                        record.consumed(),
                        shown(record.row())))
            .toList(),
        shown(Side.TARGET, target),
        conclusion.getKey(),
        conclusion.getValue());
  }

  private Key key(List<String> words) {
    List<String> names = comparison.keyNames();
    if (words.size() != names.size()) {
      throw new LockstepException(
          "the key of %s is %s. Give a value for each column"
              .formatted(
                  comparison.table(),
                  names.stream().map(name -> name + "=VALUE").collect(joining(" "))));
    }
    List<@Nullable String> values = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String label = names.get(i) + "=";
      values.add(
          words.stream()
              .filter(word -> word.regionMatches(true, 0, label, 0, label.length()))
              .findFirst()
              .map(word -> word.substring(label.length()))
              .orElse(words.get(i)));
    }
    try {
      return comparison.keyOfParts(new Row(values));
    } catch (IllegalArgumentException | DateTimeException unreadable) {
      throw new LockstepException(
          "%s is not a key of %s, which is (%s)"
              .formatted(String.join(" ", words), comparison.table(), String.join(", ", names)),
          unreadable);
    }
  }

  private @Nullable Row lookUp(Side side, Key key) {
    List<Row> rows = new ArrayList<>();
    stores.on(side).reader(comparison.projection(side)).fetch(List.of(key), rows::add);
    rows.removeIf(row -> !comparison.keyOf(row).equals(key));
    if (rows.size() > 1) {
      throw new LockstepException(
          "the %s has %d rows with that key, so there is no one row to trace"
              .formatted(side, rows.size()));
    }
    return rows.isEmpty() ? null : rows.get(0);
  }

  private Map.Entry<RowTrace.Parting, String> conclude(
      @Nullable Row source, TopicSearch.Result search, @Nullable Row target) {
    List<Integer> wrong =
        source == null || target == null ? List.of() : comparison.differingColumns(source, target);
    if ((source == null) == (target == null) && wrong.isEmpty()) {
      return Map.entry(
          RowTrace.Parting.NOWHERE,
          "They do not part: the target has "
              + (source == null ? "no such row, like the source." : "the source's row."));
    } else if (search.records().isEmpty()) {
      return !search.whole()
          ? Map.entry(
              RowTrace.Parting.UNKNOWN,
              "It cannot be told where they part: the row has no record among those that Kafka"
                  + " still has, of which the last million were read.")
          : source == null
              ? Map.entry(
                  RowTrace.Parting.SINK,
                  "They part at the target: the topic has never had the row, so something else"
                      + " wrote it.")
              : Map.entry(
                  RowTrace.Parting.SOURCE_CONNECTOR,
                  "They part before the topic: " + connect.source() + " has never sent the row.");
    }
    RowTrace.TopicRecord last = search.records().get(search.records().size() - 1);
    Map<String, @Nullable String> sent = last.row();
    List<String> altered =
        source == null || sent == null
            ? List.of()
            : columns(
                wrong,
                pair -> sent.containsKey(pair.name()),
                (pair, index) -> !isSame(pair, source.get(index), sent.get(pair.name())));
    if ((source == null) != (sent == null) || !altered.isEmpty()) {
      return Map.entry(
          RowTrace.Parting.SOURCE_CONNECTOR,
          "They part before the topic: its last record %s. %s has lost or altered the change, or has yet to send it."
              .formatted(
                  source == null
                      ? "is no delete"
                      : sent == null
                          ? "is a delete"
                          : "differs from the source in " + String.join(", ", altered),
                  connect.source()));
    }
    List<String> unread =
        sent == null
            ? List.of()
            : columns(wrong, pair -> !sent.containsKey(pair.name()), (pair, index) -> true);
    if (!unread.isEmpty() && unread.size() == wrong.size()) {
      return Map.entry(
          RowTrace.Parting.UNKNOWN,
          "It cannot be told where they part: the record lacks "
              + String.join(", ", unread)
              + ", or has it in a form that trace does not read.");
    }
    return Map.entry(
        RowTrace.Parting.SINK,
        "They part after the topic: its last record is right, and "
            + connect.sink()
            + (last.consumed()
                ? " has consumed it. That has dropped or altered it, or something else has written"
                    + " the target since."
                : " has not consumed it yet."));
  }

  private List<String> columns(
      List<Integer> indexes,
      Predicate<ColumnPair> readable,
      BiPredicate<ColumnPair, Integer> wanted) {
    return indexes.stream()
        .filter(
            index ->
                readable.test(comparison.columns().get(index))
                    && wanted.test(comparison.columns().get(index), index))
        .map(index -> comparison.columns().get(index).name())
        .toList();
  }

  /** A placeholder, or any other text that is no value of the column, is not the source's value. */
  private static boolean isSame(ColumnPair column, @Nullable String source, @Nullable String sent) {
    try {
      return Objects.equals(column.canonical(source), column.canonical(sent));
    } catch (IllegalArgumentException | DateTimeException unreadable) {
      return false;
    }
  }

  private @Nullable Map<String, @Nullable String> shown(Side side, @Nullable Row row) {
    if (row == null) {
      return null;
    }
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (int i = 0; i < comparison.columns().size(); i++) {
      values.put(
          comparison.columns().get(i).name(), comparison.columns().get(i).shown(side, row.get(i)));
    }
    return shown(values);
  }

  private @Nullable Map<String, @Nullable String> shown(
      @Nullable Map<String, @Nullable String> row) {
    return row == null || config.values() ? row : Map.of();
  }
}
