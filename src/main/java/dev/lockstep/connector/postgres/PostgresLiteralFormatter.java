package dev.lockstep.connector.postgres;

import dev.lockstep.compare.SpatialValue;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.write.LiteralFormatter;
import java.util.List;
import java.util.regex.Matcher;

/** A literal has no type, so it takes its column's, which refuses a value that a cast would cut. */
final class PostgresLiteralFormatter implements LiteralFormatter {
  @Override
  public Dialect dialect() {
    return PostgresDialect.INSTANCE;
  }

  @Override
  public List<String> settings() {
    return List.of(
        "SET client_encoding = 'UTF8'",
        "SET TimeZone = 'UTC'",
        "SET DateStyle = 'ISO, YMD'",
        "SET IntervalStyle = 'postgres'",
        "SET extra_float_digits = 3",
        "SET bytea_output = 'hex'",
        "SET lc_monetary = 'C'",
        "RESET synchronous_commit");
  }

  @Override
  public String string(String text) {
    String plain = LiteralFormatter.plainString(text);
    return !SPECIAL.matcher(text).find()
        ? plain
        : "E"
            + SPECIAL
                .matcher(plain)
                .replaceAll(
                    found ->
                        Matcher.quoteReplacement(
                            switch (found.group()) {
                              case "\\" -> "\\\\";
                              case "\n" -> "\\n";
                              case "\t" -> "\\t";
                              default -> "\\U%08x".formatted(found.group().codePointAt(0));
                            }));
  }

  @Override
  public String value(Column column, String text) {
    if (column.type().is(Kind.SHAPE) && !text.matches("\\p{XDigit}++")) {
      return string(
          SpatialValue.read(text)
              .map(shape -> "SRID=" + shape.sridOrWgs84() + ";" + shape.wkt())
              .orElse(text));
    }
    return LiteralFormatter.isBare(column, text) ? text : string(text);
  }

  /** The dialect's texts are already under the collation C. */
  @Override
  public String exact(String text) {
    return text;
  }

  /** {@code IS NULL} is also true of a composite whose fields are all NULL. */
  @Override
  public String isNull(Column column, String name) {
    return name + (column.type().is(Kind.COMPOSITE) ? " IS NOT DISTINCT FROM NULL" : " IS NULL");
  }

  @Override
  public String textType() {
    return "text";
  }

  /** Plain SQL has no way to raise an error, but a cast that fails quotes its text. */
  @Override
  public String failIf(String condition, String message) {
    return "SELECT CAST(CASE WHEN %s\n  THEN %s END AS integer)"
        .formatted(condition, string(message));
  }

  @Override
  public String beforeQuery() {
    return " OVERRIDING SYSTEM VALUE";
  }

  @Override
  public String deleteSome(String table, String condition, int copies, int kept) {
    return "DELETE FROM %s\n  WHERE (tableoid, ctid) IN (SELECT tableoid, ctid FROM %1$s WHERE %s OFFSET %s)\n  AND (SELECT count(*) FROM %1$s WHERE %2$s) = %s"
        .formatted(table, condition, kept, copies);
  }
}
