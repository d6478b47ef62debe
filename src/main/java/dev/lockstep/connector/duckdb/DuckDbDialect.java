package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.Sql;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * DuckDB's SQL.
 *
 * @param file the call that reads a data file, which stands for every table
 */
record DuckDbDialect(@Nullable Supplier<String> file) implements Dialect {

  @Override
  public String table(TableName table) {
    return file == null ? Dialect.super.table(table) : file.get();
  }

  @Override
  public String text(Type type, String value) {
    return text(type, value, 0);
  }

  /** Lists and structs are put together as PostgreSQL prints them, so that checksums can agree. */
  private String text(Type type, String value, int depth) {
    Optional<Type> element = TypeMapping.elementOf(type);
    if (element.isPresent()) {
      String item = "item" + depth;
      String inner = text(element.get(), item, depth + 1);
      String quoted =
          element.get().array() ? inner : quoted(inner, "(?i)^(null)?$|[{}\",\\\\\\s]", "\\\"");
      return "('{' || array_to_string(list_transform(%s, lambda %s: coalesce(%s, 'NULL')), ',') || '}')"
          .formatted(value, item, quoted);
    }
    if (type.kind() == Kind.COMPOSITE) {
      String fields =
          type.members().stream()
              .map(
                  member ->
                      quoted(
                          text(member.type(), "(" + value + ")." + quote(member.name()), depth),
                          "^$|[()\",\\\\\\s]",
                          "\"\""))
              .collect(joining(", ',', "));
      return "CASE WHEN %s IS NOT NULL THEN concat('(', %s, ')') END".formatted(value, fields);
    }
    return TypeMapping.of(type).text(value);
  }

  /** The lambda keeps a nested type's expression from doubling at each level. */
  private static String quoted(String text, String needsQuotes, String escapedQuote) {
    return "list_transform([%s], lambda part: CASE WHEN regexp_matches(part, '%s') THEN '\"' || replace(replace(part, '\\', '\\\\'), '\"', '%s') || '\"' ELSE part END)[1]"
        .formatted(text, needsQuotes, escapedQuote);
  }

  /** A field of a CSV file may hold a list, a struct or bytes as DuckDB itself exports them. */
  @Override
  public String selected(Projection.Field field, String value) {
    Type other = field.counterpart().type();
    if (field.column().kind() == Kind.UNTYPED
        && (other.array() || other.kind() == Kind.COMPOSITE || other.kind() == Kind.BINARY)) {
      String own = asExported(other);
      String unlikePostgres =
          other.array()
              ? "^\\[.*\\]$"
              : other.kind() == Kind.COMPOSITE
                  ? "^\\{"
                  : "\\\\x.*\\\\x|^[^\\\\0]|^0[^x]|^0?$|^\\\\x..$|^\\\\x.*[^0-9a-f]";
      return "coalesce(CASE WHEN regexp_matches(%s, '(?s)%s') THEN %s END, %1$s)"
          .formatted(
              value,
              unlikePostgres,
              text(TypeMapping.describe(own), "TRY_CAST(" + value + " AS " + own + ")"));
    }
    return text(field.column().type(), value);
  }

  /** The type with text in place of its numbers and times, so that casting to it rounds nothing. */
  private String asExported(Type type) {
    if (type.stored().startsWith("duckdb:")) {
      return type.declared();
    }
    String element =
        switch (type.kind()) {
          case BINARY -> "BLOB";
          case COMPOSITE ->
              type.members().stream()
                  .map(member -> quote(member.name()) + " " + asExported(member.type()))
                  .collect(joining(", ", "STRUCT(", ")"));
          default -> "VARCHAR";
        };
    return element + (type.array() ? "[]" : "");
  }

  @Override
  public Optional<Sql> literal(Column column, String value) {
    if (column.kind() == Kind.BINARY) {
      return value.matches("\\\\x(?:\\p{XDigit}{2})*+")
          ? Optional.of(Sql.of("unhex(?)", value.substring(2)))
          : Optional.empty();
    }
    String own = column.kind().isMoment() ? era(value) : value;
    boolean negative =
        value.startsWith("-") && column.declared().startsWith("U") && column.kind() == Kind.INTEGER;
    return negative
        ? Optional.empty()
        : Optional.of(Sql.of("TRY_CAST(CAST(? AS VARCHAR) AS " + column.declared() + ")", own));
  }

  /** A date or a time with its era where DuckDB looks for it. */
  static String era(String moment) {
    return moment.replaceFirst("^(\\S+)(.*) BC$", "$1 (BC)$2");
  }

  @Override
  public String digest(String value) {
    return "sha256(" + value + ")";
  }

  @Override
  public String floatBits(String value) {
    return "CASE WHEN isnan(%s) THEN '7ff8000000000000' ELSE lower(hex(CAST(CAST(CAST(%1$s AS DOUBLE) AS BIT) AS BLOB))) END"
        .formatted(value);
  }

  @Override
  public String hash(String text) {
    return "CAST('0x' || left(sha256("
        + text
        + "), "
        + PortableFingerprint.HEX_DIGITS
        + ") AS BIGINT)";
  }

  @Override
  public String distinct(Type type, String value) {
    return "encode(" + text(type, value) + ")";
  }

  /** Bytes are compared, since text keeps its column's collation. */
  @Override
  public String identical(Type type, String one, String other) {
    return distinct(type, one) + " IS NOT DISTINCT FROM " + distinct(type, other);
  }
}
