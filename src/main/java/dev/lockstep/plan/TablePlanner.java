package dev.lockstep.plan;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.NamedOption;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.StoredText;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsTimeTravel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the user's list into pairs of tables, and refuses those of which "equal" would mean
 * nothing. Every command that gives a verdict plans through here.
 */
public final class TablePlanner {
  private TablePlanner() {}

  /** {@code compare} says how a pair is compared. It is asked only of those that name columns. */
  public static Pairing plan(
      Stores stores,
      List<TableSpec> tables,
      @Nullable String heartbeat,
      Function<TablePair, Comparison> compare) {
    Pairing pairing = Pairing.of(stores, tables, heartbeat);
    return withOptionsChecked(
        pairing.refusing(selfComparisons(stores, pairing.twoSided())), compare, option -> true);
  }

  public static Pairing plan(Stores stores, List<TableSpec> tables, @Nullable String heartbeat) {
    return plan(stores, tables, heartbeat, pair -> new Comparison(stores.describe(pair)));
  }

  /**
   * The tables that a config loads. Its list may be the other target's too, and so name columns
   * that only that has.
   *
   * @param survey says which of a source's columns are loaded
   */
  public static Pairing planLoads(
      Config config, Store source, BiFunction<TableSchema, TablePair, Comparison> survey) {
    return withOptionsChecked(
        LoadPairing.of(config, source),
        pair -> survey.apply(source.describe(pair.source()), pair),
        option ->
            option.purpose() == NamedOption.Purpose.COMPARE
                || !config.hasOtherTarget()
                || config.tables().stream()
                    .flatMap(table -> NamedOption.in(table.scope()))
                    .noneMatch(option::equals));
  }

  /** A watch's pairs with its target, and then those with the copies that it loads. */
  public static Pairing planWatch(
      Config config, Stores stores, BiFunction<TableSchema, TablePair, Comparison> survey) {
    return joined(
        config,
        () -> plan(stores, config.tables(), config.heartbeat()),
        () -> planLoads(config, stores.source(), survey));
  }

  /** The same with no check that needs a table's columns, for a watch that is running. */
  public static Pairing pairWatch(Config config, Stores stores) {
    return joined(
        config,
        () -> Pairing.of(stores, config.tables(), config.heartbeat()),
        () -> LoadPairing.of(config, stores.source()));
  }

  private static Pairing joined(
      Config config, Supplier<Pairing> withTarget, Supplier<Pairing> loaded) {
    List<Pairing> parts = new ArrayList<>();
    if (config.hasOtherTarget()) {
      parts.add(withTarget.get());
    }
    if (config.loading() != null) {
      parts.add(loaded.get());
    }
    return new Pairing(
        parts.stream().flatMap(part -> part.pairs().stream()).toList(),
        parts.get(0).onlyIn(),
        parts.stream().flatMap(part -> part.problems().stream()).distinct().toList());
  }

  /** The pairs whose two sides are the same rows of one table, each with why it is refused. */
  public static Map<TablePair, String> selfComparisons(Stores stores, List<TablePair> pairs) {
    // A file has the name of its path, and one file may have several paths.
    boolean namesCount =
        !stores.source().isImmutable() || stores.source() instanceof SupportsTimeTravel;
    Map<Stores, Boolean> sameServers = new HashMap<>();
    List<TablePair> alike =
        pairs.stream()
            .filter(
                pair ->
                    isSymmetric(pair.scope())
                        && pair.legs().stream()
                            .anyMatch(
                                leg ->
                                    (!namesCount
                                            || pair.scope().transforms().hasQuery()
                                            || leg.pair().source().equals(leg.pair().target()))
                                        && sameServers.computeIfAbsent(
                                            stores.between(leg.sourceServer(), leg.targetServer()),
                                            two ->
                                                two.source()
                                                    .identity()
                                                    .equals(two.target().identity()))))
            .toList();
    Map<TablePair, String> refused = new LinkedHashMap<>();
    if (!alike.isEmpty()) {
      String why =
          "%s is the very same table on both sides%s, so it could only be equal. Check the URLs and the names"
              .formatted(
                  alike.get(0).source(),
                  alike.size() == 1 ? "" : ", as are " + (alike.size() - 1) + " more");
      alike.forEach(pair -> refused.put(pair, why));
    }
    return refused;
  }

  private static boolean isSymmetric(Scope scope) {
    return scope.sourceFilter().equals(scope.targetFilter())
        && scope.renames().entrySet().stream()
            .allMatch(names -> names.getKey().equals(names.getValue()))
        && scope.leeway().custom().isEmpty()
        && (!scope.transforms().hasSql()
            || StoredText.of(scope.transforms().source())
                .equals(StoredText.of(scope.transforms().target())));
  }

  /** Refuses the pairs whose options match nothing, among the options that are to be checked. */
  private static Pairing withOptionsChecked(
      Pairing pairing, Function<TablePair, Comparison> compare, Predicate<NamedOption> checked) {
    Map<TablePair, Comparison> tables = new LinkedHashMap<>();
    Map<TablePair, String> refused = new LinkedHashMap<>();
    for (TablePair pair : pairing.twoSided()) {
      try {
        if (NamedOption.in(pair.scope()).findAny().isPresent()
            || pair.scope().transforms().hasSql()) {
          tables.put(pair, compare.apply(pair));
        }
      } catch (UnavailableException away) {
        throw away;
      } catch (LockstepException unfit) {
        // Any other fails again when its turn comes, and is reported then.
        if (pair.scope().transforms().hasSql()) {
          refused.put(pair, unfit.getMessage());
        }
      }
    }
    refused.putAll(unmatchedOptions(tables, checked));
    return pairing.refusing(refused);
  }

  /**
   * The pairs that an option cannot be applied to, each with why. An option of a whole schema need
   * not fit every table, but it must fit one.
   */
  public static Map<TablePair, String> unmatchedOptions(
      Map<TablePair, Comparison> tables, Predicate<NamedOption> checked) {
    Map<TablePair, String> refused = new LinkedHashMap<>();
    Map<List<Object>, Boolean> fits = new HashMap<>();
    tables.forEach(
        (pair, table) ->
            NamedOption.in(table.definition().pair().scope())
                .forEach(
                    option ->
                        fits.merge(use(option, pair), table.has(option), Boolean::logicalOr)));
    tables.forEach(
        (pair, table) -> {
          NamedOption.in(table.definition().pair().scope())
              .filter(
                  option -> checked.test(option) && !requireNonNull(fits.get(use(option, pair))))
              .findFirst()
              .ifPresent(
                  option ->
                      refused.put(
                          pair,
                          (pair.byWildcard()
                                  ? "no table has a column "
                                  : pair.id() + " has no column ")
                              + option
                              + ". Check the name"));
          if (table.losesRowIdentity()) {
            refused.putIfAbsent(
                pair,
                pair.id()
                    + " has no key, so with only some of its columns, rows could trade values and"
                    + " seem equal. Name the key with -k, or under key in a config");
          }
        });
    return refused;
  }

  /** A tolerance may come from a flag, which serves every wildcard of a config at once. */
  private static List<Object> use(NamedOption option, TablePair pair) {
    return List.of(
        option,
        pair.byWildcard() && option.purpose() == NamedOption.Purpose.TOLERATE ? "" : entryOf(pair));
  }

  /** The same for all the pairs that one entry of the user's list stands for. */
  static Object entryOf(TablePair pair) {
    return pair.byWildcard() ? List.of(pair.source().schema(), pair.scope()) : pair;
  }
}
