package dev.lockstep.model.spec;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;

/**
 * Some of a table's rows, such as a partition's, as a condition in each side's SQL. Its fields are
 * a stored format.
 */
public record RowSlice(String source, String target) implements Serializable {
  public static RowSlice union(List<RowSlice> slices) {
    return new RowSlice(
        slices.stream().map(RowSlice::source).distinct().collect(joining(" OR ")),
        slices.stream().map(RowSlice::target).distinct().collect(joining(" OR ")));
  }

  /** The pair, with only these of its rows. */
  public TablePair of(TablePair pair) {
    Scope scope = pair.scope();
    return pair.with(
        scope.filtered(
            narrowed(scope.sourceFilter(), source), narrowed(scope.targetFilter(), target)));
  }

  /** The user's condition may end in a comment. */
  private static Filter narrowed(Filter filter, String condition) {
    return new Filter(
        filter.where() == null ? condition : "(%s\n) AND (%s)".formatted(filter.where(), condition),
        filter.window(),
        filter.softDelete());
  }
}
