package dev.lockstep.sql.read;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keys as lists of literals.
 *
 * @param finish is applied to each literal
 */
public record LiteralKeyFilter(FilteredTable relation, UnaryOperator<Sql> finish)
    implements KeyFilter {
  /** Oracle takes no more. */
  static final int MAX_LIST = 1000;

  public LiteralKeyFilter(FilteredTable relation) {
    this(relation, literal -> literal);
  }

  /** Compares {@code stored} with what {@code given} makes of one part of a key. */
  private record Match(int part, String stored, Function<String, Optional<Sql>> given) {}

  @Override
  public Sql of(List<Projection.Field> fields, List<Key> keys) {
    if (fields.size() > 1 && keys.size() > relation.dialect().maxConditions()) {
      return Sql.join(
          " AND ",
          IntStream.range(0, fields.size())
              .mapToObj(
                  part ->
                      of(
                              List.of(fields.get(part)),
                              keys.stream()
                                  .map(key -> Key.of(key.parts().get(part)))
                                  .distinct()
                                  .toList())
                          .within("(", ")"))
              .toList());
    }
    List<Match> matches =
        IntStream.range(0, fields.size())
            .boxed()
            .flatMap(part -> match(part, fields.get(part), keys).stream())
            .toList();
    if (matches.isEmpty()) {
      return Sql.TRUE;
    }
    boolean tupled = relation.dialect().comparesTuples();
    List<Sql> tuples = new ArrayList<>();
    List<Sql> alternatives = new ArrayList<>();
    for (Key key : keys) {
      boolean whole =
          (matches.size() == 1 || tupled)
              && matches.stream().allMatch(match -> key.parts().get(match.part()) != null);
      List<Sql> terms =
          matches.stream()
              .flatMap(match -> term(match, key.parts().get(match.part()), whole).stream())
              .toList();
      if (terms.size() == matches.size()) {
        (whole ? tuples : alternatives)
            .add(Sql.join(whole ? ", " : " AND ", terms).within("(", ")"));
      }
    }
    String stored = matches.stream().map(Match::stored).collect(joining(", ", "(", ")"));
    if (!tuples.isEmpty()) {
      alternatives.add(inLists(stored, tuples, tupled ? tuples.size() : MAX_LIST));
    }
    return Sql.anyOf(alternatives);
  }

  static Sql inLists(String value, List<Sql> items, int longest) {
    return Sql.anyOf(
        IntStream.iterate(0, from -> from < items.size(), from -> from + longest)
            .mapToObj(
                from ->
                    Sql.join(", ", items.subList(from, Math.min(items.size(), from + longest)))
                        .within(value + " IN (", ")"))
            .toList());
  }

  /** NULL equals nothing in a tuple, so a key that holds one is tested column by column. */
  private Optional<Sql> term(Match match, @Nullable String value, boolean inTuple) {
    return value == null
        ? Optional.of(Sql.of(match.stored() + " IS NULL"))
        : match
            .given()
            .apply(value)
            .map(finish)
            .map(given -> inTuple ? given : given.within(match.stored() + " = ", ""));
  }

  private Optional<Match> match(int part, Projection.Field field, List<Key> keys) {
    Dialect dialect = relation.dialect();
    Column column = field.column();
    String value = relation.value(column);
    if (!dialect.finds(field)
        || column.type().array()
        || field.counterpart().type().array()
        || column.kind() == Kind.COMPOSITE) {
      return Optional.empty();
    }
    boolean ambiguous =
        keys.stream()
            .flatMap(key -> Stream.ofNullable(key.parts().get(part)))
            .anyMatch(text -> dialect.isAmbiguous(column, text));
    if (ambiguous && column.kind().isMoment()) {
      return Optional.of(
          new Match(
              part,
              PortableHashSql.bare(dialect.text(column.type(), value)),
              text -> Optional.of(dialect.string(PortableFingerprint.bare(text)))));
    }
    Match direct = new Match(part, value, text -> dialect.literal(column, text));
    String unpadded = dialect.trimEnd(dialect.text(column.type(), value), ' ');
    return Optional.ofNullable(
        switch (field.comparedAs()) {
          case JSON, NESTED, SET, INTERVAL, SHAPE, OPAQUE -> null;
          case BOOLEAN -> column.kind() == Kind.BOOLEAN ? direct : null;
          case CHAR ->
              column.kind() == Kind.CHAR && !ambiguous
                  ? direct
                  : new Match(part, unpadded, text -> Optional.of(dialect.string(text)));
          case UUID ->
              column.kind() == Kind.UUID || dialect.ignoresCase(column)
                  ? direct
                  : new Match(
                      part,
                      "lower(" + unpadded + ")",
                      text ->
                          Optional.of(
                              dialect
                                  .string(CanonicalText.of(Kind.CHAR, text))
                                  .within("lower(", ")")));
          default ->
              ambiguous
                  ? new Match(
                      part,
                      dialect.text(column.type(), value),
                      text -> Optional.of(dialect.string(text)))
                  : direct;
        });
  }
}
