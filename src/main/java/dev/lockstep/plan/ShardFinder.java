package dev.lockstep.plan;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.model.spec.UserSql;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsDerivedTables;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.shard.ServerGroup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds the tables that hold one side of a pair: on each of the side's servers, and wherever a
 * pattern matches.
 */
final class ShardFinder {
  private final Side side;
  private final List<Store> servers;
  private final List<String> names;
  private final TableFinder whole;
  private final Map<Integer, TableFinder> finders = new HashMap<>();

  /** {@code whole} knows the tables of all the side's servers. */
  ShardFinder(Stores stores, Side side, TableFinder whole) {
    this.side = side;
    this.servers = stores.servers(side);
    this.names = stores.on(side) instanceof ServerGroup group ? group.names() : List.of("1");
    this.whole = whole;
  }

  private TableFinder finder(int server) {
    return servers.size() == 1
        ? whole
        : finders.computeIfAbsent(server, unused -> new TableFinder(side, servers.get(server)));
  }

  /** A table whose own name holds an asterisk goes first. */
  boolean isPattern(String written) {
    return TableFinder.isPattern(written) && whole.lookFor(written).isEmpty();
  }

  /** Those of a table or a query. There are none if the side has one server, and it is a table. */
  List<Shard> of(TableName table, Transforms.OneSide given) {
    UserSql query = given.query();
    List<Shard> shards = new ArrayList<>();
    for (int server : chosen(given)) {
      TableFinder finder = finder(server);
      TableName own =
          query != null || servers.size() == 1
              ? table
              : finder
                  .copyOf(table, finder(0))
                  .orElseThrow(
                      () ->
                          new LockstepException(
                              "the %s's server %s has no table %s. If only some have it, name them under %sservers"
                                  .formatted(
                                      side,
                                      names.get(server),
                                      table,
                                      side == Side.SOURCE ? "" : "target-")));
      List<TableName> reads =
          query != null && servers.get(server) instanceof SupportsDerivedTables sql
              ? finder.namedIn(SqlToken.split(query.text(), sql.quoting()))
              : List.of();
      shards.add(
          new Shard(
              server,
              own,
              names.get(server),
              names.get(server),
              servers.size() == 1 ? "" : label(server, own),
              reads));
    }
    return query == null && servers.size() == 1 ? List.of() : shards;
  }

  /**
   * Every server must have a match, since one that hides its tables would leave the target's rows
   * extra.
   */
  List<Shard> matching(String pattern, Transforms.OneSide given, Predicate<Shard> leftOut) {
    List<Shard> shards = new ArrayList<>();
    for (int server : chosen(given)) {
      List<Shard> own =
          finder(server).findMatches(pattern).entrySet().stream()
              .map(
                  match ->
                      new Shard(
                          server,
                          match.getKey(),
                          match.getValue(),
                          names.get(server),
                          label(server, match.getKey()),
                          List.of()))
              .filter(leftOut.negate())
              .toList();
      if (own.isEmpty()) {
        throw new LockstepException(
            "%s matches no table on the %s%s. Check the pattern, and that the user may read the tables"
                .formatted(
                    pattern, side, servers.size() == 1 ? "" : "'s server " + names.get(server)));
      } else if (TableFinder.asWritten(pattern).name().contains("*")) {
        own.stream()
            .map(shard -> shard.table().schema())
            .distinct()
            .flatMap(schema -> finder(server).hiddenTables(schema).stream())
            .findFirst()
            .ifPresent(
                why -> {
                  throw new LockstepException(why);
                });
      }
      shards.addAll(own);
    }
    return shards;
  }

  private String label(int server, TableName table) {
    return (servers.size() == 1 ? "" : names.get(server) + ":") + table;
  }

  private List<Integer> chosen(Transforms.OneSide given) {
    for (String name : given.servers()) {
      if (!names.contains(name)) {
        throw new LockstepException(
            "the %s has no server named %s. Choose from: %s"
                .formatted(side, name, String.join(", ", names)));
      }
    }
    return IntStream.range(0, names.size())
        .filter(server -> given.servers().isEmpty() || given.servers().contains(names.get(server)))
        .boxed()
        .toList();
  }
}
