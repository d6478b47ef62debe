package dev.lockstep.connector.mysql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.lockstep.compare.CanonicalJson;
import dev.lockstep.compare.FloatText;
import dev.lockstep.compare.SpatialValue;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.write.LiteralFormatter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Values for MySQL and MariaDB, which mean the same whether or not a backslash escapes. */
final class MySqlLiteralFormatter implements LiteralFormatter {
  @Override
  public Dialect dialect() {
    return MySqlDialect.INSTANCE;
  }

  /** Otherwise a value that does not fit is cut, and a key of 0 is replaced with the next. */
  @Override
  public List<String> settings() {
    return List.of(
        "SET NAMES utf8mb4",
        "SET time_zone = '+00:00', sql_mode ="
            + " 'STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO'");
  }

  @Override
  public String string(String text) {
    return SPECIAL.matcher(text).find()
        ? "_utf8mb4 X'" + LiteralFormatter.hex(text) + "'"
        : LiteralFormatter.plainString(text);
  }

  @Override
  public String value(Column column, String text) {
    TypeMapping type = TypeMapping.of(column.type());
    return switch (type) {
      case INTEGER, YEAR, DECIMAL, FLOAT, BIT, BINARY, OPAQUE ->
          type.literal(column, text).map(Sql::text).orElseGet(() -> string(text));
      case TIMESTAMP -> string(text.replace("+00", ""));
      case SHAPE -> shape(text);
      case JSON -> column.declared().equals("json") ? json(text) : string(text);
      default -> string(text);
    };
  }

  /**
   * MySQL's parser of JSON can miss a number's last digit, and its parser of SQL does not. So such
   * numbers are set afterwards.
   */
  private String json(String text) {
    List<String> exact = new ArrayList<>();
    addInexactNumbers(CanonicalJson.read(text), "$", exact);
    return exact.isEmpty()
        ? string(text)
        : "JSON_REPLACE(" + string(text) + ", " + String.join(", ", exact) + ")";
  }

  private void addInexactNumbers(JsonNode node, String path, List<String> pathsAndValues) {
    node.forEachEntry(
        (name, value) ->
            addInexactNumbers(value, path + "." + TextNode.valueOf(name), pathsAndValues));
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      addInexactNumbers(node.get(i), path + "[" + i + "]", pathsAndValues);
    }
    BigDecimal number =
        node.isNumber() && !(node.isIntegralNumber() && node.canConvertToLong())
            ? node.decimalValue()
            : BigDecimal.ZERO;
    // A double holds up to 15 digits and 22 powers of ten exactly, so their quotient is rounded
    // only once.
    if ((number.precision() > 15 || Math.abs(number.scale()) > 22)
        && Double.isFinite(number.doubleValue())) {
      String shortest = FloatText.print(number.doubleValue(), Double.SIZE);
      boolean asDecimal =
          new BigDecimal(shortest).compareTo(number) != 0
              && number.scale() >= 0
              && number.scale() <= 30
              && number.precision() <= 65;
      pathsAndValues.add(
          string(path)
              + ", "
              + (asDecimal
                  ? number.toPlainString()
                  : shortest.contains("e") ? shortest : shortest + "e0"));
    }
  }

  /** As it is stored: its SRID, and its WKB with the longitude first. */
  private String shape(String text) {
    if (SpatialValue.read(text).filter(SpatialValue::hasHeightsOrMeasures).isPresent()) {
      throw new LockstepException("a shape in MySQL cannot hold heights or measures");
    }
    return SpatialValue.read(text)
        .map(
            shape ->
                "X'"
                    + HexFormat.of().toHexDigits(Integer.reverseBytes(shape.sridOrWgs84()))
                    + shape.wkb()
                    + "'")
        .orElseGet(() -> string(text));
  }

  @Override
  public String exact(String text) {
    return "CAST(" + text + " AS BINARY)";
  }

  @Override
  public String holds(Column column, String name, String text) {
    TypeMapping type = TypeMapping.of(column.type());
    return switch (type) {
      case FLOAT -> type.selected(column.type(), name) + " = " + value(column, text);
      case CHAR, TEXT, ENUM, SET, JSON ->
          "CONVERT("
              + type.selected(column.type(), name)
              + " USING utf8mb4) = "
              + exact(string(text));
      default -> LiteralFormatter.super.holds(column, name, text);
    };
  }

  @Override
  public String textType() {
    return TypeMapping.describe("longtext", "longtext", 0, Type.UNLIMITED).stored();
  }

  /** Plain SQL has no way to raise an error, but an overflow quotes its expression. */
  @Override
  public String failIf(String condition, String message) {
    return "SELECT ~0 + LEAST(LENGTH(%s),\n  %s)".formatted(string(message), condition);
  }

  /** It may be declared {@code ON UPDATE CURRENT_TIMESTAMP}. */
  @Override
  public boolean changesByItself(Column column) {
    return column.kind() == Kind.TIMESTAMP || column.kind() == Kind.TIMESTAMP_WITH_ZONE;
  }

  @Override
  public String deleteSome(String table, String condition, int copies, int kept) {
    return "DELETE FROM %s\n  WHERE %s\n  AND (SELECT n FROM (SELECT count(*) AS n FROM %1$s WHERE %2$s) AS seen) = %s LIMIT %s"
        .formatted(table, condition, copies, copies - kept);
  }
}
