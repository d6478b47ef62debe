package dev.lockstep.watch.progress;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.NamedOption;
import dev.lockstep.config.Config;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.WriteCount;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.model.spec.RowSlice;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.EmptyFilters;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.watch.converge.ConvergerInput;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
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

  record Ready(ConvergerInput.Described table) implements View {}

  /** {@code onlyIn} is null for a table that is on neither side. */
  record Unpaired(@Nullable Side onlyIn) implements View {}

  record Unready(Reason reason) implements View {}

  /**
   * {@code whole} are the stamps without those of the {@code partitions}, which can be swept by
   * themselves.
   */
  private record Described(
      List<String> stamps,
      Comparison comparison,
      List<String> whole,
      Map<String, RowSlice> partitions,
      Map<Side, List<SchemaObject>> cascades) {}

  private final Stores stores;
  private final Set<Side> withStream;
  private final Config config;
  private final WatchedTables watched;
  private final Map<Side, SideCapture> captures = new EnumMap<>(Side.class);

  /** Of the copies that are loaded beside the target, if there are any. */
  private final @Nullable ChangeCapture beside;

  private final Map<TablePair, Described> described = new HashMap<>();
  private Map<TablePair, List<String>> stamps = Map.of();
  private Map<TablePair, View> views = Map.of();
  private boolean joining;

  private @Nullable String unmatchedOption;
  private long stampedFor = -1;
  private @Nullable String allMarked;
  private long marksCheckedFor;
  private long marksCheckedAt;

  /** For each pair that a cascade can reach, those from which it can. */
  private Map<TablePair, List<TablePair>> ancestors = Map.of();

  CatalogTracker(Stores stores, Config config, WatchedTables watched, Set<Side> withStream) {
    this.stores = stores;
    this.config = config;
    this.watched = watched;
    this.withStream = withStream;

    this.beside =
        stores.target() instanceof TargetWithDataset two
            ? two.loaded().capture(config.name())
            : null;
    for (Side side : Side.values()) {
      captures.put(side, new SideCapture(stores, config, side));
    }
  }

  Map<TablePair, View> refresh(long request) {
    if (request != stampedFor) {
      captures.values().forEach(side -> side.servers().forEach(ChangeCapture::expireStamps));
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

  /** A write that bypasses the log may cascade, so a table's count takes in its ancestors'. */
  Map<TablePair, WriteCount> countWrites(Side side) {
    Map<TablePair, WriteCount> own =
        requireNonNull(captures.get(side)).countWrites(watched.pairs());
    Map<TablePair, WriteCount> counts = new HashMap<>(own);
    ancestors.forEach(
        (child, above) ->
            above.forEach(
                ancestor -> {
                  WriteCount count = own.get(ancestor);
                  counts.computeIfPresent(
                      child, (table, sum) -> count == null ? null : sum.plus(count));
                }));
    return counts;
  }

  /**
   * Why no verdict may be in sync: an option no longer matches a column, or has come to hide every
   * row.
   */
  @Nullable String caveat(long request, long now) {
    if (request != marksCheckedFor
        || (allMarked != null
            && now - marksCheckedAt > config.sweep().unstreamedEvery().toMillis())) {
      allMarked = request == 0 || config.safeguards().allowEmptyTables() ? null : findAllMarked();
      marksCheckedFor = request;
      marksCheckedAt = now;
    }
    return unmatchedOption == null ? allMarked : unmatchedOption;
  }

  /** A sweep makes this check, so it is for the tables that a request does not sweep. */
  private @Nullable String findAllMarked() {
    try {
      described.forEach(
          (pair, table) -> {
            if (views.get(pair) instanceof Ready ready && !ready.table().needsSweeps()) {
              new EmptyFilters(stores).requireLiveRows(table.comparison());
            }
          });
      return null;
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException marked) {
      return marked.getMessage();
    }
  }

  private Map<TablePair, List<String>> readStamps() {
    List<TablePair> pairs = watched.pairs();
    Map<TablePair, List<String>> read = new HashMap<>();
    captures.forEach(
        (side, capture) -> {
          Map<TablePair, String> own = capture.stamps(pairs);
          Map<TableName, String> loaded =
              beside == null || side == Side.SOURCE
                  ? Map.of()
                  : beside.stamps(
                      pairs.stream()
                          .map(TablePair::target)
                          .filter(TablePair::isBeside)
                          .distinct()
                          .toList());
          pairs.forEach(
              pair ->
                  read.computeIfAbsent(pair, unused -> new ArrayList<>())
                      .add(
                          watched.dropped().contains(pair)
                              ? ""
                              : loaded.getOrDefault(pair.on(side), own.getOrDefault(pair, ""))));
        });
    return read;
  }

  private Map<TablePair, View> define(Map<TablePair, List<String>> now) {
    Map<TablePair, View> fresh = new HashMap<>();
    List<TablePair> pairs = watched.pairs();
    described.keySet().retainAll(now.keySet());
    described
        .entrySet()
        .removeIf(known -> !known.getValue().stamps().equals(now.get(known.getKey())));
    List<TablePair> changed = new ArrayList<>();
    for (TablePair pair : pairs) {
      List<String> own = requireNonNull(now.get(pair));
      if (pair.byWildcard() && own.contains("")) {
        fresh.put(
            pair,
            new Unpaired(
                !own.get(0).isEmpty() ? Side.SOURCE : own.get(1).isEmpty() ? null : Side.TARGET));
      } else if (!described.containsKey(pair)) {
        changed.add(pair);
      }
    }
    Function<TablePair, PairDefinition> definitions = stores.describeAll(changed);
    Map<Side, Map<TableName, ChangeCapture.Partitions>> partitions = partitionsOf(changed);
    for (TablePair pair : changed) {
      try {
        described.put(
            pair, describe(definitions.apply(pair), requireNonNull(now.get(pair)), partitions));
      } catch (UnavailableException away) {
        throw away;
      } catch (LockstepException unfit) {
        fresh.put(pair, new Unready(Reason.Code.TABLE_NOT_COMPARABLE.saying(unfit.getMessage())));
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
    Map<Side, Map<TablePair, ChangeCapture.Following>> following = new EnumMap<>(Side.class);
    for (Side side : withStream) {
      following.put(
          side,
          requireNonNull(captures.get(side))
              .follow(described.values().stream().map(Described::comparison).toList()));
    }
    joining =
        following.values().stream()
            .anyMatch(tables -> tables.containsValue(ChangeCapture.Following.JOINING));
    BiFunction<TablePair, Side, ChangeCapture.Following> how =
        (pair, side) ->
            following
                .getOrDefault(side, Map.of())
                .getOrDefault(pair, ChangeCapture.Following.SWEPT_ONLY);
    followCascades(
        pairs.stream().filter(described::containsKey).filter(TablePair::isPlain).toList(), how);
    described.forEach((pair, each) -> fresh.put(pair, view(each, side -> how.apply(pair, side))));
    return fresh;
  }

  private boolean sweepsByPartition(TablePair pair) {
    return pair.isPlain() && !config.loads(pair);
  }

  private Map<Side, Map<TableName, ChangeCapture.Partitions>> partitionsOf(List<TablePair> pairs) {
    Map<Side, Map<TableName, ChangeCapture.Partitions>> found = new EnumMap<>(Side.class);
    for (Side side : withStream) {
      found.put(
          side,
          requireNonNull(captures.get(side))
              .servers()
              .get(0)
              .partitions(
                  pairs.stream()
                      .filter(this::sweepsByPartition)
                      .map(pair -> pair.on(side))
                      .toList(),
                  config.safeguards().trustedLogs().contains(side)));
    }
    return found;
  }

  private Described describe(
      PairDefinition definition,
      List<String> own,
      Map<Side, Map<TableName, ChangeCapture.Partitions>> bySide) {
    TablePair pair = definition.pair();
    Comparison comparison = new Comparison(definition);
    List<String> whole = new ArrayList<>(own);
    Map<String, RowSlice> partitions = new HashMap<>();
    bySide.forEach(
        (side, tables) ->
            Optional.ofNullable(tables.get(pair.on(side)))
                .filter(unused -> sweepsByPartition(pair))
                .ifPresent(
                    found ->
                        PartitionSlices.of(stores, comparison, side, found.bounded())
                            .ifPresent(
                                slices -> {
                                  whole.set(side == Side.SOURCE ? 0 : 1, found.rest());
                                  partitions.putAll(slices);
                                })));
    return new Described(own, comparison, whole, partitions, new EnumMap<>(Side.class));
  }

  private void followCascades(
      List<TablePair> pairs, BiFunction<TablePair, Side, ChangeCapture.Following> how) {
    Map<String, TablePair> streamed = new LinkedHashMap<>();
    pairs.stream()
        .filter(
            pair ->
                Stream.of(Side.values())
                    .allMatch(side -> how.apply(pair, side) != ChangeCapture.Following.SWEPT_ONLY))
        .forEach(pair -> streamed.put(pair.id(), pair));
    watched.follow(
        CascadePlan.of(
                streamed.values().stream()
                    .map(pair -> requireNonNull(described.get(pair)).comparison())
                    .toList(),
                (table, side) -> {
                  TablePair pair = table.definition().pair();
                  return how.apply(pair, side) != ChangeCapture.Following.PARTLY
                      ? List.of()
                      : requireNonNull(described.get(pair))
                          .cascades()
                          .computeIfAbsent(
                              side,
                              unused ->
                                  requireNonNull(captures.get(side))
                                      .servers()
                                      .get(0)
                                      .unloggedCascades(pair.on(side)));
                })
            .cascades());
    ancestors =
        watched.roster().cascades().stream()
            .map(Roster.Cascade::child)
            .distinct()
            .collect(
                toMap(
                    streamed::get,
                    child ->
                        watched.roster().ancestorsOf(child).stream().map(streamed::get).toList()));
  }

  /** It changes whenever a cascade may have reached the table unseen. */
  private String stampOfCascades(TablePair pair) {
    List<TablePair> above = ancestors.getOrDefault(pair, List.of());
    Set<String> reached =
        Stream.concat(Stream.of(pair), above.stream()).map(TablePair::id).collect(toSet());
    return Stream.concat(
            watched.roster().cascades().stream()
                .filter(cascade -> reached.contains(cascade.child()))
                .map(cascade -> Long.toString(cascade.since())),
            above.stream()
                .flatMap(ancestor -> requireNonNull(described.get(ancestor)).stamps().stream()))
        .collect(joining(" "));
  }

  private View view(Described table, Function<Side, ChangeCapture.Following> following) {
    TablePair pair = table.comparison().definition().pair();
    boolean needsSweeps = false;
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
      // A change does not say whether it takes a row into a filter or out of it.
      Projection rows = comparison.projection(side);
      boolean filtered = !rows.filter().equals(Filter.NONE);
      boolean cascades = following.apply(side) == ChangeCapture.Following.PARTLY;
      // An expression may give two rows one key.
      if (filtered
          || cascades
          || (!rows.keyIsUnique()
              && rows.keyNames().stream()
                  .anyMatch(
                      name ->
                          rows.table().hasExpression(name, Derivation.Expression.Form.COMPUTED)))) {
        partly.add(side);
      }
      needsSweeps |=
          !streamed.contains(side)
              || (cascades && !ancestors.containsKey(pair))
              || !RowCondition.dependsOnTheRowAlone(rows, stores.servers(side).get(0));
    }
    return new Ready(
        new ConvergerInput.Described(
            comparison.definition(),
            table.whole()
                + comparison.signature()
                + partly
                + needsSweeps
                + stampOfCascades(pair)
                + config.source().address()
                + config.target().address(),
            streamed,
            partly,
            needsSweeps,
            table.partitions(),
            PartitionSlices.leadingKey(stores, comparison).orElse(null)));
  }
}
