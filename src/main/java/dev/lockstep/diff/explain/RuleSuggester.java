package dev.lockstep.diff.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.diff.ChunkComparer;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.diff.resume.UnreadRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.model.spec.UserSql;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsBilling;
import dev.lockstep.spi.SupportsDerivedTables;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Finds the {@code expect} rules under which whole columns would be equal. A rule that fits every
 * difference could still part the rows that are equal now, so each is tried on the tables, unless
 * that would be billed.
 */
record RuleSuggester(Stores stores, Comparison comparison, RowRateLimiter rateLimiter) {
  private static final Pattern BARE_NAME = Pattern.compile("[a-z_][a-z0-9_]*");
  private static final Pattern BARE_YAML = Pattern.compile("\\w[\\w ()*/+.'-]*");

  /** The other side's column, and the SQL that it must equal. */
  private record Suggestion(ColumnPair column, Side side, String sql) {
    String expected() {
      return column.on(side.other()).name();
    }
  }

  /** Ends a pass from inside. */
  private static final class AllRefuted extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** {@code fitting} has, for some columns, the rules that fit all their differences. */
  List<String> suggest(Map<ColumnPair, List<ExpectRule>> fitting) {
    List<Suggestion> untried =
        fitting.entrySet().stream()
            .filter(
                column ->
                    Stream.of(Side.values())
                        .noneMatch(
                            side ->
                                comparison
                                    .definition()
                                    .on(side)
                                    .expression(column.getKey().on(side).name())
                                    .isPresent()))
            .flatMap(
                column ->
                    column.getValue().stream()
                        .flatMap(rule -> spelt(column.getKey(), rule).stream()))
            .collect(toCollection(ArrayList::new));
    List<Suggestion> proved = new ArrayList<>();
    while (!untried.isEmpty()) {
      Set<ColumnPair> taken = new HashSet<>();
      List<Suggestion> trial = untried.stream().filter(each -> taken.add(each.column())).toList();
      List<Suggestion> passed =
          stores.supporting(SupportsBilling.class).isEmpty() ? tryOnTheTables(trial) : trial;
      proved.addAll(passed);
      untried.removeIf(
          each ->
              trial.contains(each)
                  || passed.stream().anyMatch(done -> done.column().equals(each.column())));
    }
    return lines(proved);
  }

  /**
   * Empty if the server takes the rule neither with the column's bare name nor with its quoted one.
   */
  private Optional<Suggestion> spelt(ColumnPair column, ExpectRule rule) {
    if (!(stores.servers(rule.side()).get(0) instanceof SupportsDerivedTables store)) {
      return Optional.empty();
    }
    String name = column.on(rule.side()).name();
    String quote = store.quoting() == SqlToken.Quoting.MYSQL ? "`" : "\"";
    return Stream.concat(
            Stream.of(name).filter(BARE_NAME.asMatchPredicate()),
            Stream.of(quote + name.replace(quote, quote + quote) + quote))
        .map(spelling -> new Suggestion(column, rule.side(), rule.form().formatted(spelling)))
        .filter(this::isValid)
        .findFirst();
  }

  private boolean isValid(Suggestion suggestion) {
    try {
      return !under(List.of(suggestion)).columns().isEmpty();
    } catch (LockstepException refused) {
      return false;
    }
  }

  private Comparison under(List<Suggestion> rules) {
    TablePair pair = comparison.definition().pair();
    Transforms transforms = pair.scope().transforms();
    for (Suggestion rule : rules) {
      transforms =
          transforms.with(
              rule.side(),
              transforms.on(rule.side()).expecting(rule.expected(), new UserSql(rule.sql(), "")));
    }
    return new Comparison(
        stores.describe(
            pair.with(
                pair.scope()
                    .transformed(transforms)
                    .narrowed(
                        comparison.keyNames(),
                        rules.stream().map(rule -> rule.column().name()).toList()))));
  }

  /** Returns those under which no pair of rows differs. */
  private List<Suggestion> tryOnTheTables(List<Suggestion> trial) {
    List<Suggestion> standing = new ArrayList<>(trial);
    try {
      Comparison ruled = under(trial);
      ChunkComparer table =
          new ChunkComparer(
              stores,
              ruled,
              new BisectOptions(
                  null,
                  BisectSizes.DEFAULT,
                  ThreadLocalRandom.current().nextLong(),
                  BisectOptions.Attempts.ONE,
                  System::nanoTime),
              rateLimiter);
      table
          .chunks(UnreadRange.WHOLE_TABLE)
          .forEachRemaining(
              next ->
                  table.compare(
                      next.chunk(),
                      difference -> {
                        if (difference.kind() == Finding.Type.CHANGED) {
                          ruled
                              .differingColumns(
                                  requireNonNull(difference.source()),
                                  requireNonNull(difference.target()))
                              .forEach(
                                  index ->
                                      standing.removeIf(
                                          rule ->
                                              rule.column()
                                                  .name()
                                                  .equals(ruled.columns().get(index).name())));
                        }
                        if (standing.isEmpty()) {
                          throw new AllRefuted();
                        }
                      }));
      return standing;
    } catch (AllRefuted | UnavailableException unproved) {
      return List.of();
    } catch (LockstepException failedOnSomeRow) {
      return trial.size() == 1
          ? List.of()
          : trial.stream().flatMap(rule -> tryOnTheTables(List.of(rule)).stream()).toList();
    }
  }

  private static List<String> lines(List<Suggestion> rules) {
    List<String> lines = new ArrayList<>();
    for (Side side : Side.values()) {
      if (rules.stream().anyMatch(rule -> rule.side() == side)) {
        lines.add(
            rules.stream()
                .filter(rule -> rule.side() == side)
                .map(rule -> yaml(rule.expected()) + ": " + yaml(rule.sql()))
                .collect(joining(", ", option(side) + ": {", "}")));
      }
    }
    if (!rules.isEmpty()) {
      lines.add(
          rules.stream()
              .map(
                  rule ->
                      "--" + option(rule.side()) + " " + shell(rule.expected() + "=" + rule.sql()))
              .collect(joining(" ")));
    }
    return lines;
  }

  private static String option(Side side) {
    return side == Side.SOURCE ? "expect" : "target-expect";
  }

  private static String yaml(String text) {
    return BARE_YAML.matcher(text).matches() ? text : "'" + text.replace("'", "''") + "'";
  }

  private static String shell(String text) {
    return text.contains("'") && !StringUtils.containsAny(text, "\"$`\\!")
        ? '"' + text + '"'
        : "'" + text.replace("'", "'\\''") + "'";
  }
}
