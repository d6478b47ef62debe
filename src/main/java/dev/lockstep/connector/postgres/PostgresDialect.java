package dev.lockstep.connector.postgres;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.Sql;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * PostgreSQL's SQL. Under the settings that {@link PostgresDriver} pins, it prints values as they
 * travel.
 */
final class PostgresDialect implements Dialect {
  static final PostgresDialect INSTANCE = new PostgresDialect(true);

  /** A quoted text or name, a comment, or a question mark outside them. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)\\b[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|'[^']*+'|\"[^\"]*+\"|(\\$\\w*\\$).*?\\1|--[^\\n"
              + "]*+|/\\*.*?\\*/|\\?");

  private final boolean binds;

  private PostgresDialect(boolean binds) {
    this.binds = binds;
  }

  @Override
  public Dialect unbound() {
    return new PostgresDialect(false);
  }

  /** Unlike a cast to text, concat gives exactly what a query prints, but it takes longer. */
  @Override
  public String text(Type type, String value) {
    boolean castPrints =
        !type.array()
            && !Set.of(Kind.BOOLEAN, Kind.CHAR, Kind.OTHER, Kind.SHAPE, Kind.OPAQUE)
                .contains(type.kind());
    return "(" + (castPrints ? value + "::text" : "concat(" + value + ")") + " COLLATE \"C\")";
  }

  @Override
  public String selected(Projection.Field field, String value) {
    return value;
  }

  @Override
  public Optional<Sql> literal(Column column, String value) {
    return Optional.of(Sql.of("?::text::" + TypeMapping.of(column.type()).sqlName(), value));
  }

  @Override
  public Optional<Sql> typedLiteral(Column column, String value) {
    return Optional.of(Sql.of("?::text::" + condition(column.declared()), value));
  }

  /**
   * The driver takes a question mark, which is an operator on JSON, for a parameter unless doubled.
   */
  @Override
  public String condition(String written) {
    return !binds
        ? written
        : TOKEN
            .matcher(written)
            .replaceAll(
                token ->
                    token.group().equals("?") ? "??" : Matcher.quoteReplacement(token.group()));
  }

  @Override
  public Optional<String> versionColumn(TableSchema table) {
    return table.stored() ? Optional.of("xmin") : Optional.empty();
  }

  @Override
  public String digest(String value) {
    return "encode(sha256(" + value + "), 'hex')";
  }

  @Override
  public String floatBits(String value) {
    return "encode(float8send(CASE WHEN %s = 'NaN' THEN 'NaN' ELSE %1$s::float8 + 0 END), 'hex')"
        .formatted(value);
  }

  @Override
  public String hash(String text) {
    return "('x' || encode(substr(sha256(textsend(" + text + ")), 1, 8), 'hex'))::bit(60)::bigint";
  }

  @Override
  public String identical(Type type, String one, String other) {
    return switch (TypeMapping.of(type)) {
      // For these types, equal values mean the same.
      case BOOLEAN,
          INTEGER,
          NUMERIC,
          REAL,
          DOUBLE,
          BYTEA,
          UUID,
          DATE,
          TIME,
          TIMESTAMP,
          TIMESTAMPTZ ->
          one + " IS NOT DISTINCT FROM " + other;
      default -> Dialect.super.identical(type, one, other);
    };
  }
}
