package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code KeyFilter} that binds each column of the keys as one array. */
final class KeyArrays {
  private static final Predicate<String> ANY = Objects::nonNull;
  private static final Predicate<String> BIGINT = KeyArrays::isBigint;
  private static final Predicate<String> UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}").asMatchPredicate();

  /**
   * Compares {@code stored} with {@code given}, where {@code $k} is a key's text that {@code fits}.
   */
  private record Match(int part, String stored, String given, Predicate<String> fits) {
    String given(String value) {
      return given.replace("$k", value);
    }
  }

  private final List<String> columns = new ArrayList<>();
  private final List<Match> matches = new ArrayList<>();

  private final boolean intoSubquery;

  /** {@code intoSubquery} is whether the rows come from one that the planner cannot flatten. */
  KeyArrays(List<Projection.Field> fields, boolean indexed, boolean intoSubquery) {
    this.intoSubquery = intoSubquery;
    for (Projection.Field field : fields) {
      String column = "t." + Sql.quote(field.column().name());
      match(columns.size(), column, field, indexed).ifPresent(matches::add);
      columns.add(column);
    }
  }

  private static Optional<Match> match(
      int part, String column, Projection.Field field, boolean indexed) {
    if (field.counterpart().type().array()) {
      return Optional.empty();
    }
    TypeMapping type = TypeMapping.of(field.column().type());
    boolean sameType = field.column().type().stored().equals(field.counterpart().type().stored());
    Match cast = new Match(part, column, "$k::" + type.sqlName(), ANY);
    String printed = "concat(" + column + ")";
    return Optional.ofNullable(
        switch (field.comparedAs()) {
          case INTEGER, DECIMAL, FLOAT ->
              switch (type) {
                case INTEGER -> new Match(part, column, "$k::bigint", BIGINT);
                case BOOLEAN -> new Match(part, column + "::int", "$k::bigint", BIGINT);
                default ->
                    type == TypeMapping.NUMERIC || field.column().kind() == Kind.FLOAT
                        ? cast
                        : null;
              };
          case BINARY, BITS, DATE, TIME, TIMESTAMP_WITH_ZONE -> cast;
          case INTERVAL -> type == TypeMapping.INTERVAL ? cast : null;
          case TIMESTAMP -> new Match(part, column, "$k::timestamp", ANY);
          case BOOLEAN -> type == TypeMapping.BOOLEAN ? cast : null;
          case UUID ->
              type == TypeMapping.UUID
                  ? new Match(part, column, "$k::uuid", UUID)
                  : new Match(
                      part,
                      "lower(rtrim(" + printed + ") COLLATE \"C\")",
                      "lower(rtrim($k) COLLATE \"C\")",
                      ANY);
          case CHAR ->
              type == TypeMapping.CHAR
                  ? cast
                  : new Match(part, "rtrim(" + printed + ")", "$k", ANY);
          case TEXT, OTHER, OPAQUE -> {
            if (type == TypeMapping.TEXT || type == TypeMapping.CITEXT) {
              yield cast;
            }
            // An index shows that the type has an equality. An enum may lack the other side's
            // labels.
            yield indexed && sameType && type != TypeMapping.ENUM
                ? new Match(part, column, "$k::" + field.column().type().stored(), ANY)
                : new Match(part, printed, "$k", ANY);
          }
          case JSON, NESTED, SET, MONEY, COMPOSITE, SHAPE, UNTYPED -> null;
        });
  }

  Sql of(Collection<Key> keys, Database database) {
    if (matches.isEmpty()) {
      return Sql.of("true");
    }
    List<Key> possible = accepted(keys.stream().filter(this::fits).toList(), database);
    if (possible.isEmpty()) {
      return Sql.of("false");
    }
    if (possible.stream().anyMatch(key -> key.parts().stream().anyMatch(Objects::isNull))) {
      // NULL equals nothing in a tuple, so each column is tested by itself.
      return Sql.join(
          " AND ",
          matches.stream()
              .map(
                  match ->
                      Sql.of(
                          "(%s IS NULL OR %s IN (SELECT %s FROM unnest(?::text[]) AS k(v)))"
                              .formatted(
                                  columns.get(match.part()), match.stored(), match.given("v")),
                          values(possible, match)))
              .toList());
    }
    // A join is not pushed beneath a window or a grouping, but a test against an array is.
    return Sql.join(
        " AND ",
        Stream.concat(
                Stream.of(given(possible).within("(" + each(Match::stored) + ") IN (", ")")),
                matches.stream()
                    .filter(match -> intoSubquery)
                    .map(
                        match ->
                            Sql.of(
                                "%s = ANY(ARRAY(SELECT %s FROM unnest(?::text[]) AS k(v)))"
                                    .formatted(match.stored(), match.given("v")),
                                values(possible, match).stream().distinct().toList())))
            .toList());
  }

  private Sql given(List<Key> keys) {
    return new Sql(
        "SELECT %s FROM unnest(%s) AS k(%s)"
            .formatted(
                each(match -> match.given("v" + match.part())),
                each(match -> "?::text[]"),
                each(match -> "v" + match.part())),
        matches.stream().<@Nullable Object>map(match -> values(keys, match)).toList());
  }

  /**
   * The keys that the server can take as values. One that is outside its encoding, or is left from
   * an earlier type of the column, has no row, and would fail the whole query.
   */
  private List<Key> accepted(List<Key> keys, Database database) {
    try {
      database.list(given(keys), row -> true);
      return keys;
    } catch (LockstepException failure) {
      if (!PostgresDriver.isBadValue(failure.getCause())) {
        throw failure;
      }
      return keys.size() <= 1
          ? List.of()
          : Stream.of(keys.subList(0, keys.size() / 2), keys.subList(keys.size() / 2, keys.size()))
              .flatMap(half -> accepted(half, database).stream())
              .toList();
    }
  }

  private static boolean isBigint(String value) {
    return value.matches("-?\\d{1,19}") && new BigInteger(value).bitLength() < Long.SIZE;
  }

  private boolean fits(Key key) {
    return matches.stream()
        .allMatch(
            match -> {
              String value = key.parts().get(match.part());
              return value == null || match.fits().test(value);
            });
  }

  private String each(Function<Match, String> piece) {
    return matches.stream().map(piece).collect(joining(", "));
  }

  private static List<@Nullable String> values(List<Key> keys, Match match) {
    return keys.stream().map(key -> key.parts().get(match.part())).toList();
  }
}
