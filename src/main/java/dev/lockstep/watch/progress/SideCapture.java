package dev.lockstep.watch.progress;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.WriteCount;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.ChangeCapture;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The captures on all of one side's servers, asked about pairs. A pair is followed only as well as
 * its worst shard.
 */
public final class SideCapture {
  private final Stores stores;
  private final Side side;
  private final List<ChangeCapture> servers;

  public SideCapture(Stores stores, Config config, Side side) {
    this.stores = stores;
    this.side = side;
    this.servers =
        IntStream.range(0, stores.servers(side).size())
            .mapToObj(
                server -> stores.servers(side).get(server).capture(config.nameOn(side, server)))
            .toList();
  }

  /** In the order of the side's URLs. */
  public List<ChangeCapture> servers() {
    return servers;
  }

  /** The tables on one server that hold these pairs' rows. */
  public List<TableName> tablesOn(int server, Collection<TablePair> pairs) {
    return pairs.stream()
        .flatMap(pair -> pair.tablesOn(side, server))
        .filter(table -> !TablePair.isBeside(table))
        .distinct()
        .toList();
  }

  /** Why no change could be told to belong to one of its keys, whatever the server can do. */
  public Optional<String> obstacle(Comparison table) {
    Projection rows = table.projection(side);
    Derivation made = rows.table().madeBy();
    if (made.query() != null || made.latest() != null) {
      return Optional.of(
          made.query() != null ? "it is a query" : "it keeps every version of a row");
    }
    return Optional.of("its key is an expression that may depend on more than the row")
        .filter(
            unused ->
                !RowCondition.areMadeOfTheRowAlone(
                    rows.keyNames(), rows.table(), stores.servers(side).get(0)));
  }

  /** What the stream of one server would have to carry. */
  public List<Projection> streamedOn(int server, Collection<Comparison> tables) {
    List<Projection> carried = new ArrayList<>();
    for (Comparison table : tables) {
      Projection rows = table.projection(side);
      List<Derivation.ShardTable> shards = rows.table().madeBy().shards();
      if (obstacle(table).isEmpty() && !TablePair.isBeside(rows.table().name())) {
        (shards.isEmpty()
                ? Stream.of(rows)
                : shards.stream().filter(each -> each.shard().server() == server).map(rows::of))
            .map(Projection::asStreamed)
            .forEach(carried::add);
      }
    }
    return carried;
  }

  /** The pairs that the streams would not carry. It changes nothing. */
  public Set<TablePair> sweptOnly(Collection<Comparison> tables) {
    List<Set<TableName>> swept =
        each((server, capture) -> capture.sweptOnly(streamedOn(server, tables)));
    return tables.stream()
        .filter(
            table ->
                obstacle(table).isPresent()
                    || shards(table)
                        .anyMatch(shard -> swept.get(shard.server()).contains(shard.table())))
        .map(table -> table.definition().pair())
        .collect(toSet());
  }

  /** See {@link ChangeCapture#follow}. */
  Map<TablePair, ChangeCapture.Following> follow(Collection<Comparison> tables) {
    List<Map<TableName, ChangeCapture.Following>> following =
        each((server, capture) -> capture.follow(streamedOn(server, tables)));
    return tables.stream()
        .collect(
            toMap(
                table -> table.definition().pair(),
                table ->
                    obstacle(table).isPresent()
                        ? ChangeCapture.Following.SWEPT_ONLY
                        : shards(table)
                            .map(
                                shard ->
                                    following
                                        .get(shard.server())
                                        .getOrDefault(
                                            shard.table(), ChangeCapture.Following.SWEPT_ONLY))
                            .max(Comparator.naturalOrder())
                            .orElseThrow()));
  }

  /** See {@link ChangeCapture#stamps}. That of a pair whose only table is gone is empty. */
  Map<TablePair, String> stamps(List<TablePair> pairs) {
    List<Map<TableName, String>> stamps =
        each((server, capture) -> capture.stamps(tablesOn(server, pairs)));
    return pairs.stream()
        .collect(
            toMap(
                pair -> pair,
                pair ->
                    pair.shards(side).stream()
                        .flatMap(
                            shard ->
                                shard.tables().stream()
                                    .map(
                                        table ->
                                            stamps.get(shard.server()).getOrDefault(table, "")))
                        .collect(joining(" "))));
  }

  boolean canBeBypassed() {
    return servers.stream().anyMatch(ChangeCapture::canBeBypassed);
  }

  /**
   * A count is held against one log, so a side with several servers has none, and its verdicts are
   * as of its sweeps.
   */
  Map<TablePair, WriteCount> countWrites(List<TablePair> pairs) {
    Map<TableName, WriteCount> counts =
        servers.size() > 1 ? Map.of() : servers.get(0).countWrites(tablesOn(0, pairs));
    return pairs.stream()
        .filter(pair -> servers.size() == 1 && pair.tablesOn(side, 0).allMatch(counts::containsKey))
        .collect(
            toMap(
                pair -> pair,
                pair ->
                    pair.tablesOn(side, 0)
                        .map(table -> requireNonNull(counts.get(table)))
                        .reduce(WriteCount::plus)
                        .orElseThrow()));
  }

  private Stream<Shard> shards(Comparison table) {
    return table.definition().pair().shards(side).stream();
  }

  private <T> List<T> each(BiFunction<Integer, ChangeCapture, T> question) {
    return IntStream.range(0, servers.size())
        .mapToObj(server -> question.apply(server, servers.get(server)))
        .toList();
  }
}
