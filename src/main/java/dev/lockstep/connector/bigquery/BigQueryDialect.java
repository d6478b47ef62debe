package dev.lockstep.connector.bigquery;

import com.google.cloud.bigquery.TableId;
import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * GoogleSQL. It binds no values.
 *
 * @param asOf the moment to read tables at, in microseconds; null for the present
 */
record BigQueryDialect(BigQueryService service, @Nullable Long asOf) implements Dialect {
  @Override
  public String quote(String identifier) {
    return Quoting.name(identifier);
  }

  @Override
  public String table(TableName table) {
    TableId id = service.id(table);
    return quote(id.getProject() + "." + id.getDataset() + "." + id.getTable());
  }

  @Override
  public String aliased(TableName table, String alias) {
    return table(table)
        + " AS "
        + alias
        + (asOf == null ? "" : " FOR SYSTEM_TIME AS OF TIMESTAMP_MICROS(" + asOf + ")");
  }

  @Override
  public Sql string(String text) {
    return Sql.of(Quoting.string(text));
  }

  @Override
  public String asMoment(Type type, String value) {
    return type.kind() == Kind.TIMESTAMP_WITH_ZONE ? value : "TIMESTAMP(" + value + ")";
  }

  @Override
  public String joined(List<String> texts) {
    return "ARRAY_TO_STRING([" + String.join(", ", texts) + "], ',')";
  }

  @Override
  public boolean padsDecimals() {
    return false;
  }

  @Override
  public String text(Type type, String value) {
    return TypeMapping.text(type, value);
  }

  @Override
  public String selected(Projection.Field field, String value) {
    return TypeMapping.text(field.column().type(), value, field.comparedAs() == Kind.JSON);
  }

  @Override
  public Optional<Sql> literal(Column column, String value) {
    TypeMapping mapping = TypeMapping.of(column.type());
    String bare = value.replace("+00", "");
    UnaryOperator<String> cast =
        text -> "SAFE_CAST(" + Quoting.string(text) + " AS " + mapping + ")";
    return Optional.ofNullable(
            switch (mapping) {
              case BOOL -> cast.apply(CanonicalText.of(Kind.BOOLEAN, value));
              case INT64 -> value.matches("-?\\d{1,18}") ? value : cast.apply(value);
              case STRING -> Quoting.string(value);
              case BYTES ->
                  value.matches("\\\\x(?:\\p{XDigit}{2})*+")
                      ? "FROM_HEX('" + value.substring(2) + "')"
                      : null;
              case DATE -> cast.apply(bare.replace(" 00:00:00", ""));
              case DATETIME -> cast.apply(bare);
              case TIMESTAMP -> cast.apply(bare + (bare.contains(":") ? "+00" : ""));
              case NUMERIC, BIGNUMERIC, FLOAT64, TIME -> cast.apply(value);
              case JSON, INTERVAL, GEOGRAPHY, RANGE, STRUCT, ARRAY -> null;
            })
        .map(Sql::of);
  }

  /** Text keeps its column's collation. */
  @Override
  public String distinct(Type type, String value) {
    return "CAST(" + text(type, value) + " AS BYTES)";
  }

  /** A range has no literal here, so it is found by its text. */
  @Override
  public boolean isAmbiguous(Column column, String value) {
    return column.kind() == Kind.OTHER;
  }

  @Override
  public String length(Type type, String value, String text) {
    return "CAST(LENGTH(" + text + ") AS STRING)";
  }

  @Override
  public String digest(String value) {
    return "TO_HEX(SHA256(" + value + "))";
  }

  @Override
  public String asDouble(String number) {
    return "CAST(" + number + " AS FLOAT64)";
  }

  @Override
  public String asInteger(String number) {
    return "CAST(CAST(" + number + " AS INT64) AS STRING)";
  }

  /**
   * No function gives a double's bits, but dividing by a power of two is exact. The logarithm is
   * rounded and then corrected, so that its last digit does not matter.
   */
  @Override
  public String floatBits(String value) {
    String nearest = "LEAST(1023, CAST(LOG(ABS(%s), 2) AS INT64))".formatted(value);
    String exponent =
        "GREATEST(-1022, %s - IF(ABS(%s) < POW(2, %1$s), 1, 0))".formatted(nearest, value);
    String significand =
        "CAST(ABS(%s) / POW(2, %s) * POW(2, 52) AS INT64)".formatted(value, exponent);
    return """
    CASE WHEN IS_NAN(%1$s) THEN '7ff8000000000000' \
    WHEN IS_INF(%1$s) THEN IF(%1$s > 0, '7ff0000000000000', 'fff0000000000000') \
    ELSE FORMAT('%%03x%%013x', %2$s + 1022 + (%3$s >> 52) + IF(%1$s < 0, 2048, 0), %3$s & 0xFFFFFFFFFFFFF) END\
    """
        .formatted(value, exponent, significand);
  }

  @Override
  public String hash(String text) {
    return "CAST(CONCAT('0x', SUBSTR(TO_HEX(SHA256("
        + text
        + ")), 1, "
        + PortableFingerprint.HEX_DIGITS
        + ")) AS INT64)";
  }
}
