package dev.lockstep.sql;

import dev.lockstep.compare.Portable;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** The {@link Portable} fingerprint in SQL. */
public record PortableHash(Relation relation) implements RowHash {

  /** An engine whose own hash functions are not safe uses this as its native fingerprint too. */
  @Override
  public String scheme() {
    List<String> kinds =
        relation.projection().fields().stream()
            .map(field -> field.column().kind() + (field.column().type().array() ? "[]" : ""))
            .toList();
    return relation.dialect().getClass().getName()
        + kinds
        + (Portable.serves(relation.projection()) ? "" : relation.projection().fields());
  }

  @Override
  public String ofRow(long seed) {
    // MySQL gives NULL for a text past its packet size. A sum would pass over it, but not over
    // chance.
    return "coalesce("
        + hash(relation.projection().fields(), seed)
        + ", "
        + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE)
        + ")";
  }

  @Override
  public String ofKey() {
    return "coalesce(" + hash(relation.projection().keyFields(), 0) + ", 0)";
  }

  private String hash(List<Projection.Field> fields, long seed) {
    Dialect dialect = relation.dialect();
    List<String> pieces = new ArrayList<>(List.of("'" + seed + "'"));
    for (Projection.Field field : fields) {
      Portable form = Portable.of(field).orElseThrow();
      String value = relation.value(field.column());
      String text = encode(form, field.column().type(), value);
      String framed =
          form.isCounted() ? dialect.concat(List.of(dialect.length(text), "':'", text)) : text;
      // Unlike IS NULL, this test is false of a composite whose fields are all NULL.
      String isNull =
          value
              + (field.column().kind() == Kind.COMPOSITE
                  ? " IS NOT DISTINCT FROM NULL"
                  : " IS NULL");
      pieces.add("','");
      pieces.add(
          field.column().nullable()
              ? "CASE WHEN %s THEN '%s' ELSE %s END".formatted(isNull, Portable.NULL, framed)
              : framed);
    }
    return dialect.hash(dialect.concat(pieces));
  }

  private String encode(Portable form, Type type, String value) {
    Dialect dialect = relation.dialect();
    String text = dialect.text(type, value);
    return switch (form) {
      case NUMBER -> number(type, value, text);
      case FLOAT -> dialect.floatBits(value);
      case BARE_MOMENT -> replace(replace(text, "+00", ""), " 00:00:00", "");
      case DIGEST -> dialect.digest(value);
      case HEX -> type.kind() == Kind.BINARY ? "substr(" + text + ", 3)" : replace(text, "-", "");
      case UUID -> {
        String lower = dialect.trimEnd(text, ' ');
        for (String letter : List.of("A", "B", "C", "D", "E", "F")) {
          lower = replace(lower, letter, letter.toLowerCase(Locale.ROOT));
        }
        yield type.kind() == Kind.UUID ? text : lower;
      }
      case UNPADDED -> dialect.trimEnd(text, ' ');
      case MOMENT, TEXT -> text;
    };
  }

  private String number(Type type, String value, String text) {
    if (type.kind() == Kind.BOOLEAN) {
      return "CASE WHEN " + value + " THEN '1' ELSE '0' END";
    }
    if (type.kind() != Kind.DECIMAL || type.precision() <= 0) {
      return text;
    }
    String trimmed = relation.dialect().trimEnd(relation.dialect().trimEnd(text, '0'), '.');
    return type.precision() == Type.UNLIMITED
        ? "CASE WHEN %s LIKE '%%.%%' THEN %s ELSE %1$s END".formatted(text, trimmed)
        : trimmed;
  }

  private static String replace(String text, String old, String replacement) {
    return "replace(%s, '%s', '%s')".formatted(text, old, replacement);
  }
}
