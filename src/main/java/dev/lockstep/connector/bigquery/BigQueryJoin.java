package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.TableReader;
import dev.lockstep.sql.FilteredTable;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Two tables in one query. No key is enforced, so rows are joined whole, as multisets: each counts
 * one on its own side and minus one on the other, and those whose counts cancel are left out.
 */
record BigQueryJoin(BigQueryReader own, BigQueryReader other) implements TableReader.Join {
  /** The same text is the same value only where the kinds are the same. */
  static Optional<TableReader.Join> of(BigQueryReader own, BigQueryReader other) {
    BigQueryService one = own.store().service();
    BigQueryService two = other.store().service();
    boolean joinable =
        Objects.equals(one.login().emulator(), two.login().emulator())
            && Objects.equals(one.login().keyFile(), two.login().keyFile())
            && one.location(own.dataset()).equalsIgnoreCase(two.location(other.dataset()))
            && own.projection().fields().stream()
                .allMatch(field -> field.column().kind() == field.counterpart().kind());
    return joinable && !readsATableAtTwoMoments(own, other)
        ? Optional.of(new BigQueryJoin(own, other))
        : Optional.empty();
  }

  /** No statement may, and the present, at which a view reads its tables, counts as a moment. */
  private static boolean readsATableAtTwoMoments(BigQueryReader own, BigQueryReader other) {
    boolean oneMoment =
        own.hasHistory() == other.hasHistory() && !isEitherRewound(own, other) && !own.hasRuling();
    return !oneMoment && !Collections.disjoint(own.tablesRead(), other.tablesRead());
  }

  private static boolean isEitherRewound(BigQueryReader own, BigQueryReader other) {
    return own.store().isRewound() || other.store().isRewound();
  }

  /** A table without an index is one range. The row that holds the count has no surplus. */
  @Override
  public TableReader.Joined over(KeyRange range) {
    int width = own.projection().fields().size();
    FilteredTable mine = own.relation(own.asOf());
    String names = each(width, i -> "v" + i);
    QueryRunner.Result result =
        own.store()
            .queries()
            .run(
                own.dataset(),
                """
                SELECT %s, SUM(side), NULL FROM (%s UNION ALL %s) GROUP BY %s HAVING SUM(side) != 0 \
                UNION ALL SELECT %s, 0, COUNT(*) FROM %s\
                """
                    .formatted(
                        each(width, i -> "CAST(v" + i + " AS STRING)"),
                        texts(mine, 1),
                        texts(
                            other.relation(isEitherRewound(own, other) ? other.asOf() : own.asOf()),
                            -1),
                        names,
                        each(width, i -> "NULL"),
                        mine.from()));
    long[] counts = new long[2];
    result.forEach(
        row -> {
          counts[0] += Long.parseLong(requireNonNullElse(row.get(width + 1), "0"));
          counts[1] += Long.parseLong(requireNonNull(row.get(width)));
        });
    return new TableReader.Joined(
        new TableReader.Half(counts[0], rows -> surplus(result, own, 1, rows)),
        new TableReader.Half(counts[0] - counts[1], rows -> surplus(result, other, -1, rows)));
  }

  /** As bytes, since text keeps its column's collation. */
  private static String texts(FilteredTable relation, int side) {
    List<Projection.Field> fields = relation.projection().fields();
    return relation
        .select(
            each(
                    fields.size(),
                    i ->
                        "CAST(" + relation.selected(List.of(fields.get(i))) + " AS BYTES) AS v" + i)
                + ", "
                + side
                + " AS side")
        .text();
  }

  private static void surplus(
      QueryRunner.Result result, BigQueryReader reader, int side, Consumer<Row> rows) {
    List<Projection.Field> fields = reader.projection().fields();
    Function<List<@Nullable String>, Row> decoder = BigQueryReader.decoder(fields);
    result.forEach(
        row ->
            LongStream.range(0, side * Long.parseLong(requireNonNull(row.get(fields.size()))))
                .forEach(copy -> rows.accept(decoder.apply(row))));
  }

  private static String each(int width, IntFunction<String> piece) {
    return IntStream.range(0, width).mapToObj(piece).collect(joining(", "));
  }
}
