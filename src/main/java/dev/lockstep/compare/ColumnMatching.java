package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Column;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Pairs the columns of two tables, as the user's scope has it. */
public final class ColumnMatching {
  /** A source column, and the target's for it if there is one. */
  public record Match(Column source, @Nullable Column target) {}

  private final PairDefinition definition;
  private final Scope scope;
  private final List<Match> matches = new ArrayList<>();
  private final List<Column> surplus;

  public ColumnMatching(PairDefinition definition) {
    this.definition = definition;
    this.scope = definition.pair().scope();
    Map<Column, Column> targets = new HashMap<>();
    Set<Column> free = new LinkedHashSet<>(definition.target().columns());
    scope.renames().forEach((from, to) -> rename(from, to, targets, free));
    // A target column that one source column names exactly is not up for a loose match.
    for (boolean exact : List.of(true, scope.exactNames())) {
      for (Column source : definition.source().columns()) {
        if (!targets.containsKey(source)) {
          find(definition.target(), source.name(), exact)
              .filter(free::remove)
              .ifPresent(target -> targets.put(source, target));
        }
      }
    }
    Set<Column> ignoredSources = ignored(Side.SOURCE);
    Set<Column> ignoredTargets = ignored(Side.TARGET);
    for (Column source : definition.source().columns()) {
      Column target = targets.get(source);
      boolean namedOnTarget =
          target != null
              && ignoredTargets.contains(target)
              && find(Side.SOURCE, target.name()).isEmpty();
      if (!ignoredSources.contains(source)
          && !namedOnTarget
          && !(target == null && isUsedUp(Side.SOURCE, source))) {
        matches.add(new Match(source, target));
      }
    }
    this.surplus =
        free.stream()
            .filter(column -> !ignoredTargets.contains(column) && !isUsedUp(Side.TARGET, column))
            .toList();
  }

  /**
   * Whether a column serves an expression or tells the latest row, so that the other side need not
   * have it.
   */
  private boolean isUsedUp(Side side, Column column) {
    Map<String, Derivation.Expression> expressions = definition.on(side).madeBy().expressions();
    return (!expressions.containsKey(column.name())
            && expressions.values().stream()
                .anyMatch(expression -> expression.inputs().contains(column.name())))
        || latestBy(side).contains(column);
  }

  /** The columns that tell the newest row of a key. There are none unless the side has them all. */
  List<Column> latestBy(Side side) {
    List<String> names = scope.transforms().latestBy();
    List<Column> found = names.stream().flatMap(name -> find(side, name).stream()).toList();
    return found.size() == names.size() ? found : List.of();
  }

  private void rename(String from, String to, Map<Column, Column> targets, Set<Column> free) {
    Optional<Column> source = find(Side.SOURCE, from);
    // One list of renames serves every table of a schema, so a table need not have them all.
    if (source.isEmpty() && definition.pair().byWildcard()) {
      return;
    }
    Column target = require(Side.TARGET, to);
    if (!free.remove(target) || targets.put(require(Side.SOURCE, from), target) != null) {
      throw new LockstepException(
          "%s: %s or %s is in two renames. Keep one".formatted(definition.pair().id(), from, to));
    }
  }

  /** In the source's order, without the ignored columns. */
  public List<Match> matches() {
    return matches;
  }

  /** The columns that only the target has. */
  public List<Column> surplus() {
    return surplus;
  }

  Optional<Column> find(Side side, String written) {
    return find(definition.on(side), written, scope.exactNames());
  }

  Column require(Side side, String written) {
    return find(side, written).orElseThrow(() -> absent(side, written));
  }

  /** The source's columns that the user's patterns pick. Each must pick one. */
  Set<Column> picked() {
    List<Column> all = definition.source().columns();
    Set<Column> picked = new HashSet<>(scope.columns().isEmpty() ? all : List.of());
    for (String pattern : scope.columns()) {
      List<Column> found = pickedBy(pattern);
      if (found.isEmpty() && !definition.pair().byWildcard()) {
        throw absent(Side.SOURCE, pattern);
      }
      picked.addAll(found);
    }
    return picked;
  }

  List<Column> pickedBy(String pattern) {
    Predicate<String> like = like(pattern);
    return find(Side.SOURCE, pattern)
        .map(List::of)
        .orElseGet(
            () ->
                definition.source().columns().stream()
                    .filter(column -> like.test(column.name()))
                    .toList());
  }

  private Predicate<String> like(String pattern) {
    String regex =
        pattern
            .codePoints()
            .mapToObj(
                each ->
                    each == '%'
                        ? ".*"
                        : each == '_' || each == '?' || each == '.'
                            ? "."
                            : Pattern.quote(Character.toString(each)))
            .collect(joining());
    return Pattern.compile((scope.exactNames() ? "(?s)" : "(?siu)") + regex).asMatchPredicate();
  }

  private Set<Column> ignored(Side side) {
    return Stream.concat(
            scope.ignore().stream().flatMap(name -> find(side, name).stream()),
            softDelete(side).stream())
        .collect(toSet());
  }

  /** The column that marks a side's rows as deleted. It is enough that one side has it. */
  Optional<Column> softDelete(Side side) {
    String written = scope.filter(side).softDelete();
    if (written == null) {
      return Optional.empty();
    }
    String name = side == Side.SOURCE ? written : scope.renames().getOrDefault(written, written);
    Optional<Column> mark = find(side, name);
    if (mark.isEmpty()
        && find(side.other(), written).isEmpty()
        && !definition.pair().byWildcard()) {
      throw absent(Side.TARGET, name);
    }
    if (mark.filter(column -> !canMark(column)).isPresent()) {
      throw new LockstepException(
          "column %s is %s on the %s, so it cannot mark a row as deleted. Name a boolean, a number, a text, or a time that may be NULL, or else use a where condition"
              .formatted(name, mark.get().declared(), side));
    }
    if (mark.filter(column -> definition.on(side).uniqueKeys().contains(List.of(column.name())))
        .isPresent()) {
      throw new LockstepException(
          "column %s is the key on the %s, so it cannot mark a row as deleted. Check the name"
              .formatted(name, side));
    }
    return mark;
  }

  private static boolean canMark(Column column) {
    return !column.type().array()
        && switch (column.kind()) {
          case BOOLEAN, INTEGER, DECIMAL, FLOAT, TEXT, CHAR -> true;
          // It may hold times.
          case UNTYPED -> column.nullable();
          case BITS -> column.type().size() == 1;
          default -> column.kind().isMoment() && column.nullable();
        };
  }

  private LockstepException absent(Side side, String written) {
    TableSchema table = definition.on(side);
    return new LockstepException(
        "%s on the %s has no column %s. Choose from: %s"
            .formatted(
                table.name(),
                side,
                written,
                StringUtils.abbreviate(
                    table.columns().stream().map(Column::name).collect(joining(", ")), 400)));
  }

  private static Optional<Column> find(TableSchema table, String written, boolean exact) {
    return table.column(written).filter(column -> !exact || column.name().equals(written));
  }
}
