package dev.lockstep.model.spec;

import dev.lockstep.model.Side;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a copy is meant to differ from its source. Its fields are a stored format.
 *
 * @param latestBy the columns that tell which of a key's rows is the newest
 */
public record Transforms(
    OneSide source, OneSide target, List<String> latestBy, @Nullable AgeLimits ages)
    implements Serializable {
  public static final Transforms NONE = new Transforms(OneSide.NONE, OneSide.NONE, List.of(), null);

  /**
   * How one side's rows are made.
   *
   * @param query stands in for the table
   * @param expect by the other side's column, the expression that it must equal
   * @param servers the names of those among the side's servers that hold the table; empty for all
   */
  public record OneSide(@Nullable UserSql query, Map<String, UserSql> expect, List<String> servers)
      implements Serializable {
    public static final OneSide NONE = new OneSide(null, Map.of(), List.of());

    public boolean hasSql() {
      return query != null || !expect.isEmpty();
    }

    public OneSide expecting(String column, UserSql expression) {
      Map<String, UserSql> more = new LinkedHashMap<>(expect);
      more.put(column, expression);
      return new OneSide(query, more, servers);
    }
  }

  public OneSide on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  public Transforms with(Side side, OneSide changed) {
    return new Transforms(
        side == Side.SOURCE ? changed : source,
        side == Side.TARGET ? changed : target,
        latestBy,
        ages);
  }

  public boolean hasSql() {
    return source.hasSql() || target.hasSql();
  }

  public boolean hasQuery() {
    return source.query() != null || target.query() != null;
  }

  /** A phrase for each, for a person who is to sign for what was compared. */
  public Stream<String> inWords() {
    return Stream.of(
            Stream.of(Side.values())
                .flatMap(
                    side ->
                        Stream.ofNullable(on(side).query())
                            .map(query -> "the %s is the query %s".formatted(side, query.text()))),
            Stream.of(Side.values())
                .flatMap(
                    side ->
                        on(side).expect().entrySet().stream()
                            .map(
                                column ->
                                    "%s is %s on the %s"
                                        .formatted(
                                            column.getKey(), column.getValue().text(), side))),
            Stream.of("of each key, only the latest row by " + String.join(", ", latestBy))
                .filter(unused -> !latestBy.isEmpty()),
            Stream.ofNullable(ages)
                .flatMap(
                    limits ->
                        Stream.concat(
                            Stream.ofNullable(limits.minMillis())
                                .map(
                                    age ->
                                        "no row whose %s is within %d s"
                                            .formatted(limits.column(), age / 1000)),
                            Stream.ofNullable(limits.maxMillis())
                                .map(
                                    age ->
                                        "no row whose %s is over %d s ago"
                                            .formatted(limits.column(), age / 1000)))))
        .flatMap(phrases -> phrases);
  }
}
