package dev.lockstep.job;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.model.Definition;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TablePair;
import dev.lockstep.model.TableSpec;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.spi.Capture;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Watches both catalogs, and keeps each table's definition and its place in the streams current.
 */
final class Catalogs {
  /** What the catalogs say of a table. */
  sealed interface View {}

  record Ready(Definition definition, String stamp, Set<Side> streamed) implements View {}

  record Unready(String reason) implements View {}

  private record Described(List<String> stamps, Comparison comparison) {}

  private final Stores stores;
  private final Config config;
  private final List<TablePair> pairs;
  private final Map<Side, Capture> captures = new EnumMap<>(Side.class);
  private final Map<TablePair, Described> described = new HashMap<>();
  private Map<TablePair, List<String>> stamps = Map.of();
  private Map<TablePair, View> views = Map.of();
  private boolean joining;

  Catalogs(Stores stores, Config config, List<TablePair> pairs) {
    this.stores = stores;
    this.config = config;
    this.pairs = pairs;
    for (Side side : Side.values()) {
      captures.put(side, stores.on(side).capture(config.name()));
    }
  }

  Map<TablePair, View> look() {
    // A definition counts only if the stamps were the same before it was read and after.
    for (Map<TablePair, List<String>> now = readStamps();
        !now.equals(stamps) || joining;
        now = readStamps()) {
      views = define(now);
      stamps = now;
      if (joining) {
        break;
      }
    }
    return views;
  }

  /** Why no verdict may be in sync: a wildcard covers a table that was not there at the start. */
  @Nullable String caveat() {
    List<String> wildcards =
        config.tables().stream().map(TableSpec::source).filter(TableFinder::isWildcard).toList();
    if (wildcards.isEmpty()) {
      return null;
    }
    TableFinder finder = new TableFinder(Side.SOURCE, stores.source());
    Set<TableName> known =
        pairs.stream().map(TablePair::source).collect(Collectors.toCollection(HashSet::new));
    if (config.heartbeat() != null) {
      known.add(finder.find(config.heartbeat()));
    }
    return wildcards.stream()
        .flatMap(wildcard -> finder.expand(wildcard).stream())
        .filter(table -> !known.contains(table))
        .findFirst()
        .map(table -> table + " is new, and is not watched yet. Restart watch to take it in")
        .orElse(null);
  }

  private Map<TablePair, List<String>> readStamps() {
    Map<TablePair, List<String>> read = new HashMap<>();
    captures.forEach(
        (side, capture) -> {
          Map<TableName, String> own =
              capture.stamps(pairs.stream().map(pair -> pair.on(side)).toList());
          pairs.forEach(
              pair ->
                  read.computeIfAbsent(pair, unused -> new ArrayList<>())
                      .add(own.getOrDefault(pair.on(side), "")));
        });
    return read;
  }

  private Map<TablePair, View> define(Map<TablePair, List<String>> now) {
    Map<TablePair, View> fresh = new HashMap<>();
    for (TablePair pair : pairs) {
      List<String> own = requireNonNull(now.get(pair));
      Described known = described.get(pair);
      if (known == null || !known.stamps().equals(own)) {
        described.remove(pair);
        try {
          described.put(pair, new Described(own, new Comparison(stores.describe(pair))));
        } catch (UnavailableException away) {
          throw away;
        } catch (LockstepException unfit) {
          fresh.put(pair, new Unready(unfit.getMessage()));
        }
      }
    }

    Map<Side, Map<TableName, Capture.Following>> following = new EnumMap<>(Side.class);
    captures.forEach(
        (side, capture) ->
            following.put(
                side,
                capture.follow(
                    described.values().stream()
                        .map(each -> each.comparison().projection(side))
                        .toList())));
    joining =
        following.values().stream()
            .anyMatch(tables -> tables.containsValue(Capture.Following.JOINING));
    described.forEach(
        (pair, each) ->
            fresh.put(
                pair,
                view(
                    each,
                    side ->
                        requireNonNull(requireNonNull(following.get(side)).get(pair.on(side))))));
    return fresh;
  }

  private static View view(Described table, Function<Side, Capture.Following> following) {
    Set<Side> streamed = EnumSet.noneOf(Side.class);
    for (Side side : Side.values()) {
      if (following.apply(side) == Capture.Following.JOINING) {
        return new Unready(
            "waiting for transactions on the "
                + side
                + " that began before the table was published");
      } else if (following.apply(side) == Capture.Following.STREAMED) {
        streamed.add(side);
      }
    }
    Comparison comparison = table.comparison();
    return new Ready(
        comparison.definition(),
        table.stamps() + comparison.signature() + comparison.definition().pair().ignore(),
        streamed);
  }
}
