package dev.lockstep.connector.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.sql.Ranges;
import dev.lockstep.sql.Relation;
import dev.lockstep.sql.Sql;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Ranges as lateral joins, which walk the key's index once and need no grouping. */
record PostgresRanges(Relation relation) implements Ranges {

  /** The planner cannot see how narrow a range in a lateral join is. */
  @Override
  public List<Sql> settings() {
    return List.of(Sql.of("SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off"));
  }

  @Override
  public Sql cut(KeyRange range, int step, int limit) {
    String own = relation.keyValues();
    String found =
        IntStream.range(0, relation.key().size()).mapToObj(i -> "k" + i).collect(joining(", "));
    String next = relation.select(own).text() + " WHERE ";
    String skip = " ORDER BY " + own + " OFFSET " + (step - 1) + " LIMIT 1";
    String previous = found.replace("k", "cut.k");
    return Sql.join(
        " ",
        List.of(
            bound(own, ">", range.lower())
                .within(
                    "WITH RECURSIVE cut(n, %s) AS (SELECT 1, first.* FROM (%s"
                        .formatted(found, next),
                    skip + ") AS first"),
            bound(previous, "<", range.upper())
                .within(
                    "UNION ALL SELECT cut.n + 1, next.* FROM cut, LATERAL (%s(%s) > (%s)%s) AS next WHERE cut.n < %d AND "
                        .formatted(next, own, previous, skip, limit),
                    ")"),
            bound(previous, "<", range.upper())
                .within("SELECT " + found + " FROM cut WHERE ", " ORDER BY n")));
  }

  private Sql bound(String tuple, String operator, @Nullable Key bound) {
    if (bound == null) {
      return Sql.of("true");
    }
    List<Sql> values =
        IntStream.range(0, bound.parts().size())
            .mapToObj(
                i ->
                    relation
                        .dialect()
                        .literal(relation.key().get(i), requireNonNull(bound.parts().get(i)))
                        .orElseThrow())
            .toList();
    return Sql.join(", ", values).within("(" + tuple + ") " + operator + " (", ")");
  }

  @Override
  public Sql aggregate(String aggregates, List<KeyRange> leaves) {
    return rows(aggregates, leaves);
  }

  @Override
  public Sql rows(String what, List<KeyRange> leaves) {
    return new RangeQuery(relation.key(), leaves).select(what, relation.from());
  }
}
