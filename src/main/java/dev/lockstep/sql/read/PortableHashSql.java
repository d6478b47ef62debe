package dev.lockstep.sql.read;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.FilteredTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BinaryOperator;

/** The {@link PortableFingerprint} fingerprint in SQL. */
public record PortableHashSql(FilteredTable relation) implements RowHashSql {

  /** PostgreSQL's functions take a hundred, and Trino's 127 with the commas between them. */
  private static final int MAX_ARGUMENTS = 60;

  /** An engine whose own hash functions are not safe uses this as its native fingerprint too. */
  @Override
  public String scheme() {
    List<String> kinds =
        relation.projection().fields().stream()
            .map(field -> field.column().kind() + (field.column().type().array() ? "[]" : ""))
            .toList();
    return relation.dialect().getClass().getName()
        + kinds
        + (PortableFingerprint.serves(relation.projection()) ? "" : relation.projection().fields());
  }

  @Override
  public String ofRow(long seed) {
    // MySQL gives NULL for a text past its packet size. A sum would pass over it, but not over
    // chance.
    return "coalesce(" + hash(relation.projection().fields(), seed) + ", " + byChance() + ")";
  }

  @Override
  public String ofKey() {
    return "coalesce(" + hash(relation.projection().keyFields(), 0) + ", 0)";
  }

  /** The hash of some fields, or NULL where the engine cannot work it out. */
  public String hash(List<Projection.Field> fields, long seed) {
    List<String> pieces = new ArrayList<>(List.of("'" + seed + "'"));
    for (Projection.Field field : fields) {
      PortableFingerprint form = PortableFingerprint.of(field).orElseThrow();
      Column column = field.column();
      String value = relation.value(column);
      String text = encode(form, column.type(), value);
      String length = relation.dialect().length(column.type(), value, text);
      // Unlike IS NULL, this test is false of a composite whose fields are all NULL.
      String isNull =
          value + (column.kind() == Kind.COMPOSITE ? " IS NOT DISTINCT FROM NULL" : " IS NULL");
      BinaryOperator<String> unlessNull =
          (ifNull, otherwise) ->
              column.nullable()
                  ? "CASE WHEN %s THEN %s ELSE %s END".formatted(isNull, ifNull, otherwise)
                  : otherwise;
      String absent = "'" + PortableFingerprint.NULL + "'";
      if (!form.isCounted()) {
        pieces.add(unlessNull.apply(absent, text));
      } else if (relation.dialect().skipsNulls()) {
        pieces.add(unlessNull.apply(absent, length));
        pieces.add(unlessNull.apply("NULL", orChance(text)));
      } else {
        pieces.add(unlessNull.apply(absent, relation.dialect().joined(List.of(length, text))));
      }
    }
    while (pieces.size() > MAX_ARGUMENTS) {
      List<String> leading = pieces.subList(0, MAX_ARGUMENTS);
      String joined = orChance(relation.dialect().joined(leading));
      leading.clear();
      leading.add(joined);
    }
    return relation.dialect().hash(relation.dialect().joined(pieces));
  }

  /**
   * A text past MySQL's packet size is NULL, which concat_ws would leave out on both sides alike.
   */
  private static String orChance(String text) {
    return "coalesce(" + text + ", '" + byChance() + "')";
  }

  private static long byChance() {
    return ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
  }

  /** See {@link PortableFingerprint#FLOAT}. Each step is exact within the bounds. */
  private String floating(String value) {
    Dialect dialect = relation.dialect();
    String number = dialect.asDouble(value);
    String whole = dialect.truncated(number);
    return "CASE WHEN abs(%s) >= %s AND abs(%1$s) < %s OR %1$s = 0 THEN %s ELSE %s END"
        .formatted(
            number,
            dialect.asDouble("0.0009765625"),
            dialect.asDouble("4503599627370496"),
            dialect.concat(
                List.of(
                    dialect.asInteger(whole),
                    "'+'",
                    dialect.asInteger(
                        "(%s - %s) * %s"
                            .formatted(number, whole, dialect.asDouble("4611686018427387904"))))),
            dialect.floatBits(value));
  }

  private String encode(PortableFingerprint form, Type type, String value) {
    Dialect dialect = relation.dialect();
    String text = dialect.text(type, value);
    return switch (form) {
      case NUMBER -> number(type, value, text);
      case FLOAT -> floating(value);
      case BARE_MOMENT -> bare(text);
      case DIGEST -> dialect.digest(value);
      case HEX -> type.kind() == Kind.BINARY ? dialect.substring(text, 3) : replace(text, "-", "");
      case UUID -> {
        String lower = dialect.trimEnd(text, ' ');
        for (String letter : List.of("A", "B", "C", "D", "E", "F")) {
          lower = replace(lower, letter, letter.toLowerCase(Locale.ROOT));
        }
        yield type.kind() == Kind.UUID ? text : lower;
      }
      case BARE_UUID ->
          encode(
              type.kind() == Kind.UUID ? PortableFingerprint.HEX : PortableFingerprint.UUID,
              type,
              value);
      case UNPADDED -> dialect.trimEnd(text, ' ');
      case MOMENT, TEXT -> text;
    };
  }

  private String number(Type type, String value, String text) {
    if (type.kind() == Kind.BOOLEAN) {
      return "CASE WHEN " + relation.dialect().isTrue(value) + " THEN '1' ELSE '0' END";
    }
    if (type.kind() != Kind.DECIMAL
        || type.precision() <= 0
        || !relation.dialect().padsDecimals()) {
      return text;
    }
    String trimmed = relation.dialect().trimEnd(relation.dialect().trimEnd(text, '0'), '.');
    return type.precision() == Type.UNLIMITED
        ? "CASE WHEN %s LIKE '%%.%%' THEN %s ELSE %1$s END".formatted(text, trimmed)
        : trimmed;
  }

  /** {@link PortableFingerprint#bare} in SQL. */
  static String bare(String text) {
    return replace(replace(text, "+00", ""), " 00:00:00", "");
  }

  private static String replace(String text, String old, String replacement) {
    return "replace(%s, '%s', '%s')".formatted(text, old, replacement);
  }
}
