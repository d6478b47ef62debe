package dev.lockstep.watch.progress;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.NamedOption;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.WriteCount;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.replication.ChangeCapture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches both catalogs, and keeps each table's definition and its place in the streams current.
 *
 * <p>Its {@link ProgressPoller} owns it. It keeps nothing over a restart, after which it describes
 * every table again.
 */
final class CatalogTracker {
  /** What the catalogs say of a table. */
  sealed interface View {}

  record Ready(PairDefinition definition, String stamp, Set<Side> streamed, Set<Side> partly)
      implements View {}

  /** {@code onlyIn} is null for a table that is on neither side. */
  record Unpaired(@Nullable Side onlyIn) implements View {}

  record Unready(Reason reason) implements View {}

  private record Described(List<String> stamps, Comparison comparison) {}

  private static final long SEARCH_NANOS = Duration.ofSeconds(2).toNanos();

  private final Stores stores;
  private final Set<Side> withStream;
  private final Config config;
  private final LongSupplier nanos;
  private final List<TablePair> pairs;
  private final Map<Side, ChangeCapture> captures = new EnumMap<>(Side.class);

  /** Of the copies that are loaded beside the target, if there are any. */
  private final @Nullable ChangeCapture beside;

  private final Map<TablePair, Described> described = new HashMap<>();
  private Map<TablePair, List<String>> stamps = Map.of();
  private Map<TablePair, View> views = Map.of();
  private boolean joining;
  private @Nullable String caveat;
  private @Nullable String unmatchedOption;
  private long stampedFor = -1;
  private long searchedAt;
  private long searchedFor = -1;

  CatalogTracker(
      Stores stores,
      Config config,
      List<TablePair> pairs,
      Set<Side> withStream,
      LongSupplier nanos) {
    this.stores = stores;
    this.config = config;
    this.pairs = pairs;
    this.withStream = withStream;
    this.nanos = nanos;
    this.beside =
        stores.target() instanceof TargetWithDataset two
            ? two.loaded().capture(config.name())
            : null;
    for (Side side : Side.values()) {
      captures.put(side, stores.on(side).capture(config.name()));
    }
  }

  Map<TablePair, View> refresh(long request) {
    if (request != stampedFor) {
      captures.values().forEach(ChangeCapture::expireStamps);
      stampedFor = request;
    }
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

  /** The streamed sides on which a write can bypass the log. */
  Set<Side> bypassable() {
    return withStream.stream()
        .filter(
            side ->
                requireNonNull(captures.get(side)).canBeBypassed()
                    && !config.safeguards().trustedLogs().contains(side))
        .collect(toSet());
  }

  Map<TableName, WriteCount> countWrites(Side side) {
    return requireNonNull(captures.get(side))
        .countWrites(pairs.stream().map(pair -> pair.on(side)).toList());
  }

  /** Why no verdict may be in sync: the config no longer stands for what it did at the start. */
  @Nullable String caveat(long request) {
    if (request != searchedFor || nanos.getAsLong() - searchedAt > SEARCH_NANOS) {
      // An address can come to lead to the other side, as when a name is moved in a cut-over.
      caveat =
          TablePlanner.selfComparisons(stores, pairs).values().stream()
              .findFirst()
              .or(this::wildcardTrouble)
              .orElse(null);
      searchedAt = nanos.getAsLong();
      searchedFor = request;
    }
    return caveat == null ? unmatchedOption : caveat;
  }

  private Optional<String> wildcardTrouble() {
    boolean wildcards =
        Stream.concat(
                config.tables().stream(),
                Stream.ofNullable(config.loading()).flatMap(loading -> loading.tables().stream()))
            .map(TableSpec::source)
            .anyMatch(TableFinder::isWildcard);
    if (!wildcards) {
      return Optional.empty();
    }
    Pairing now = TablePlanner.pairWatch(config, stores);
    return now.pairs().stream()
        .filter(pair -> pair.byWildcard() && !pairs.contains(pair))
        .findFirst()
        .map(
            pair ->
                pair.on(now.onlyIn().getOrDefault(pair, Side.SOURCE))
                    + " is new, and is not watched yet. Restart watch to take it in")
        .or(() -> now.problems().stream().findFirst());
  }

  private Map<TablePair, List<String>> readStamps() {
    Map<TablePair, List<String>> read = new HashMap<>();
    captures.forEach(
        (side, capture) -> {
          List<TableName> tables = pairs.stream().map(pair -> pair.on(side)).distinct().toList();
          Map<TableName, String> own =
              new HashMap<>(
                  capture.stamps(
                      tables.stream().filter(table -> !TablePair.isBeside(table)).toList()));
          if (beside != null && side == Side.TARGET) {
            own.putAll(beside.stamps(tables.stream().filter(TablePair::isBeside).toList()));
          }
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
      if (pair.byWildcard() && own.contains("")) {
        described.remove(pair);
        fresh.put(
            pair,
            new Unpaired(
                !own.get(0).isEmpty() ? Side.SOURCE : own.get(1).isEmpty() ? null : Side.TARGET));
      } else if (known == null || !known.stamps().equals(own)) {
        described.remove(pair);
        try {
          described.put(pair, new Described(own, new Comparison(stores.describe(pair))));
        } catch (UnavailableException away) {
          throw away;
        } catch (LockstepException unfit) {
          fresh.put(pair, new Unready(Reason.Code.TABLE_NOT_COMPARABLE.saying(unfit.getMessage())));
        }
      }
    }

    // A column that is ignored may well be dropped, and no row is then passed over.
    unmatchedOption =
        TablePlanner.unmatchedOptions(
                pairs.stream()
                    .filter(pair -> described.containsKey(pair) && !config.loads(pair))
                    .collect(
                        toMap(
                            pair -> pair,
                            pair -> requireNonNull(described.get(pair)).comparison(),
                            (one, same) -> one,
                            LinkedHashMap::new)),
                option -> option.purpose() == NamedOption.Purpose.COMPARE)
            .values()
            .stream()
            .findFirst()
            .orElse(null);
    Map<Side, Map<TableName, ChangeCapture.Following>> following = new EnumMap<>(Side.class);
    for (Side side : withStream) {
      following.put(
          side,
          requireNonNull(captures.get(side))
              .follow(
                  described.values().stream()
                      .map(each -> each.comparison().projection(side))
                      .filter(table -> !TablePair.isBeside(table.table().name()))
                      .toList()));
    }
    joining =
        following.values().stream()
            .anyMatch(tables -> tables.containsValue(ChangeCapture.Following.JOINING));
    described.forEach(
        (pair, each) ->
            fresh.put(
                pair,
                view(
                    each,
                    side ->
                        following
                            .getOrDefault(side, Map.of())
                            .getOrDefault(pair.on(side), ChangeCapture.Following.SWEPT_ONLY))));
    return fresh;
  }

  private View view(Described table, Function<Side, ChangeCapture.Following> following) {
    Comparison comparison = table.comparison();
    Set<Side> streamed = EnumSet.noneOf(Side.class);
    Set<Side> partly = EnumSet.noneOf(Side.class);
    for (Side side : Side.values()) {
      if (following.apply(side) == ChangeCapture.Following.JOINING) {
        return new Unready(
            Reason.Code.STREAM_STARTING.saying(
                "waiting for transactions on the "
                    + side
                    + " that began before the table was published"));
      } else if (following.apply(side) != ChangeCapture.Following.SWEPT_ONLY) {
        streamed.add(side);
      }
      // A row can enter or leave a filter with no change, and a change does not say which it does.
      if (following.apply(side) == ChangeCapture.Following.PARTLY
          || !comparison.projection(side).filter().equals(Filter.NONE)) {
        partly.add(side);
      }
    }
    return new Ready(
        comparison.definition(),
        table.stamps()
            + comparison.signature()
            + partly
            + config.source().address()
            + config.target().address(),
        streamed,
        partly);
  }
}
