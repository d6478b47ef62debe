package dev.lockstep.model;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.spec.AgeLimits;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.model.spec.Tolerance;
import dev.lockstep.model.spec.Transforms;
import java.util.List;
import java.util.function.Function;

/**
 * The texts by which ledgers and checkpoints tell whether a config or a table has changed. They are
 * a stored format, so they spell out names of their own and do not follow the code's. What was
 * added later is named only where it is set.
 */
public final class StoredText {
  private StoredText() {}

  public static String ofTables(List<TableSpec> tables) {
    return list(
        tables,
        table ->
            "TableSpec[source=%s, target=%s, scope=%s]"
                .formatted(table.source(), table.target(), of(table.scope())));
  }

  private static String of(Scope scope) {
    return "Scope[key=%s, ignore=%s, columns=%s, renames=%s, exactNames=%s, sourceFilter=%s, targetFilter=%s%s%s]"
        .formatted(
            scope.key(),
            scope.ignore(),
            scope.columns(),
            scope.renames(),
            scope.exactNames(),
            of(scope.sourceFilter()),
            of(scope.targetFilter()),
            scope.leeway().equals(ComparisonRules.NONE) ? "" : ", leeway=" + of(scope.leeway()),
            scope.transforms().equals(Transforms.NONE)
                ? ""
                : ", transforms=" + of(scope.transforms()));
  }

  public static String of(Transforms transforms) {
    AgeLimits ages = transforms.ages();
    return "Transforms[source=%s, target=%s, latestBy=%s, ages=%s]"
        .formatted(
            of(transforms.source()),
            of(transforms.target()),
            transforms.latestBy(),
            ages == null
                ? null
                : "Ages[column=%s, min=%s, max=%s]"
                    .formatted(ages.column(), ages.minMillis(), ages.maxMillis()));
  }

  /** Where the user wrote it is left out, as moving a line changes nothing. */
  public static String of(Transforms.OneSide side) {
    return "Side[query=%s, expect=%s, servers=%s]"
        .formatted(
            side.query() == null ? null : side.query().text(),
            side.expect().entrySet().stream()
                .map(column -> column.getKey() + "=" + column.getValue().text())
                .sorted()
                .toList(),
            side.servers());
  }

  public static String ofShards(List<Shard> shards) {
    return list(
        shards,
        shard ->
            "Shard[server=%s, table=%s, name=%s]"
                .formatted(shard.server(), shard.table(), shard.name()));
  }

  public static String of(Filter filter) {
    Filter.Window window = filter.window();
    return "Filter[where=%s, window=%s%s]"
        .formatted(
            filter.where(),
            window == null
                ? null
                : "Window[column=%s, from=%s, before=%s]"
                    .formatted(window.column(), window.from(), window.before()),
            filter.softDelete() == null ? "" : ", softDelete=" + filter.softDelete());
  }

  public static String of(ComparisonRules rules) {
    return "Leeway[absolute=%s, relative=%s, unordered=%s, custom=%s, sketches=%s%s]"
        .formatted(
            of(rules.absolute()),
            of(rules.relative()),
            rules.unordered(),
            rules.custom(),
            rules.sketches(),
            rules.exactPrecision() ? ", exactPrecision" : "");
  }

  private static String of(Tolerance tolerance) {
    return "Tolerance[floats=%s, named=%s]".formatted(tolerance.floats(), tolerance.named());
  }

  public static String ofColumns(List<Column> columns) {
    return list(
        columns,
        column ->
            "Column[name=%s, type=%s, nullable=%s, order=%s, collation=%s, generatedAs=%s, readAs=%s, emptyIsNull=%s]"
                .formatted(
                    column.name(),
                    of(column.type()),
                    column.nullable(),
                    column.order(),
                    column.collation(),
                    column.generatedAs(),
                    column.readAs(),
                    column.emptyIsNull()));
  }

  private static String of(Type type) {
    return "Type[declared=%s, stored=%s, kind=%s, array=%s, precision=%s, size=%s, members=%s]"
        .formatted(
            type.declared(),
            type.stored(),
            type.kind().name(),
            type.array(),
            type.precision(),
            type.size(),
            list(
                type.members(),
                member -> "Member[name=%s, type=%s]".formatted(member.name(), of(member.type()))));
  }

  private static <T> String list(List<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(", ", "[", "]"));
  }
}
