package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.sql.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one subquery for each of many ranges of keys, each as a plain index scan.
 *
 * <p>PostgreSQL ends an index scan under {@code (a, b) < (x, y)} only when {@code a} passes {@code
 * x}, which is quadratic for a key like (tenant, id). So a range is cut into boxes, in which the
 * leading columns are fixed and the next has bounds, and boxes of one shape share a lateral join.
 */
final class RangeQuery {
  /** {@code depth} columns are fixed, and the next has the bounds that are marked. */
  private record Shape(int depth, boolean lower, boolean upper) {}

  private final List<Column> key;
  private final boolean upTo;

  /** For each shape, its boxes as columns: the leaves' numbers, then the values in SQL order. */
  private final Map<Shape, List<List<String>>> boxes = new LinkedHashMap<>();

  RangeQuery(List<Column> key, RowSelection.Ranges selection) {
    this.key = key;
    this.upTo = selection.upTo();
    List<KeyRange> leaves = selection.leaves();
    for (int leaf = 0; leaf < leaves.size(); leaf++) {
      cut(leaf, leaves.get(leaf).lower(), leaves.get(leaf).upper());
    }
  }

  private void cut(int leaf, @Nullable Key lower, @Nullable Key upper) {
    int shared = 0;
    while (lower != null
        && upper != null
        && shared < key.size() - 1
        && Objects.equals(lower.parts().get(shared), upper.parts().get(shared))) {
      shared++;
    }
    add(leaf, shared, lower, upper);
    for (int depth = shared + 1; depth < key.size(); depth++) {
      if (lower != null) {
        add(leaf, depth, lower, null);
      }
      if (upper != null) {
        add(leaf, depth, null, upper);
      }
    }
  }

  private void add(int leaf, int depth, @Nullable Key lower, @Nullable Key upper) {
    List<String> values = new ArrayList<>(List.of(Integer.toString(leaf)));
    Key prefix = lower == null ? upper : lower;
    if (prefix != null) {
      values.addAll(prefix.parts().subList(0, depth));
    }
    Stream.of(lower, upper)
        .filter(Objects::nonNull)
        .forEach(bound -> values.add(bound.parts().get(depth)));
    List<List<String>> columns =
        boxes.computeIfAbsent(
            new Shape(depth, lower != null, upper != null),
            shape -> Stream.<List<String>>generate(ArrayList::new).limit(values.size()).toList());
    for (int i = 0; i < values.size(); i++) {
      columns.get(i).add(values.get(i));
    }
  }

  /**
   * Runs a query in every box, which is made from that box's condition on {@code t}. Each row ends
   * with its leaf's number.
   */
  Sql select(UnaryOperator<String> query) {
    List<Sql> joins = new ArrayList<>();
    boxes.forEach(
        (shape, columns) -> {
          String arrays = String.join(", ", Collections.nCopies(columns.size(), "?::text[]"));
          String names =
              IntStream.range(0, columns.size()).mapToObj(i -> "v" + i).collect(joining(", "));
          // OFFSET 0 keeps the planner from turning the lateral join into one over the whole table.
          joins.add(
              new Sql(
                  "SELECT r.*, box.v0::int AS lockstep_box FROM unnest(%s) AS box(%s), LATERAL (%s OFFSET 0) AS r"
                      .formatted(arrays, names, query.apply(condition(shape))),
                  List.copyOf(columns)));
        });
    return Sql.join(" UNION ALL ", joins);
  }

  private String condition(Shape shape) {
    List<String> terms = new ArrayList<>();
    for (int column = 0; column < shape.depth(); column++) {
      terms.add(term(column, "=", terms.size() + 1));
    }
    boolean last = shape.depth() == key.size() - 1;
    if (shape.lower()) {
      terms.add(term(shape.depth(), last && !upTo ? ">=" : ">", terms.size() + 1));
    }
    if (shape.upper()) {
      terms.add(term(shape.depth(), last && upTo ? "<=" : "<", terms.size() + 1));
    }
    return terms.isEmpty() ? "true" : String.join(" AND ", terms);
  }

  private String term(int column, String operator, int value) {
    return "t.%s %s box.v%s::%s"
        .formatted(
            Sql.quote(key.get(column).name()),
            operator,
            value,
            TypeMapping.of(key.get(column).type()).sqlName());
  }
}
