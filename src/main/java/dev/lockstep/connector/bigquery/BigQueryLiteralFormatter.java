package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.NestedValueBuilder;
import dev.lockstep.compare.SpatialValue;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Type;
import dev.lockstep.sql.write.LiteralFormatter;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Values in GoogleSQL. */
record BigQueryLiteralFormatter(BigQueryDialect dialect)
    implements LiteralFormatter, NestedValueBuilder.Writer {
  private static final List<String> QUANTILES = List.of("0.1", "0.25", "0.5", "0.75", "0.9");
  private static final Pattern SPAN =
      Pattern.compile("(?:(-?\\d+) mons (-?\\d+) days )?(-?[\\d:.]+)");
  private static final Pattern ENDS = Pattern.compile("[\\[(]\"?([^\",]*)\"?,\"?([^\",]*)\"?\\)");

  @Override
  public List<String> settings() {
    return List.of();
  }

  @Override
  public String string(String text) {
    return Quoting.string(text);
  }

  @Override
  public String value(Column column, String text) {
    return NestedValueBuilder.write(column.type(), text, this);
  }

  @Override
  public String scalar(Type type, @Nullable String text) {
    if (text == null) {
      return cast("NULL", type);
    }
    return switch (TypeMapping.of(type)) {
      case STRING -> string(text);
      case INT64 -> text.matches("-?\\d{1,18}") ? text : cast(string(text), type);
      case BOOL -> cast(string(CanonicalText.of(Kind.BOOLEAN, text)), type);
      case BYTES -> "FROM_HEX(" + string(Strings.CS.removeStart(text, "\\x")) + ")";
      case JSON -> "PARSE_JSON(" + string(text) + ")";
      case DATETIME -> cast(string(text.replace("+00", "")), type);
      case INTERVAL -> interval(type, text);
      case GEOGRAPHY ->
          SpatialValue.read(text)
              .map(shape -> "ST_GEOGFROMWKB(FROM_HEX('" + shape.wkb() + "'))")
              .orElseGet(() -> "ST_GEOGFROMTEXT(" + string(text) + ")");
      case RANGE -> range(type, text);
      default -> cast(string(text), type);
    };
  }

  private String interval(Type type, String text) {
    Matcher parts = SPAN.matcher(CanonicalText.of(Kind.INTERVAL, text));
    return !parts.matches()
        ? cast(string(text), type)
        : "(%s + MAKE_INTERVAL(0, %s, %s))"
            .formatted(
                cast(string(parts.group(3)), type),
                requireNonNullElse(parts.group(1), "0"),
                requireNonNullElse(parts.group(2), "0"));
  }

  private String range(Type type, String text) {
    Matcher ends = ENDS.matcher(text);
    Type end = type.members().get(0).type();
    return !ends.matches()
        ? cast(string(text), type)
        : "RANGE(%s, %s)"
            .formatted(
                scalar(end, StringUtils.defaultIfEmpty(ends.group(1), null)),
                scalar(end, StringUtils.defaultIfEmpty(ends.group(2), null)));
  }

  @Override
  public String list(Type type, List<String> elements) {
    return name(type) + "[" + String.join(", ", elements) + "]";
  }

  @Override
  public String record(Type type, List<String> fields) {
    return name(type) + "(" + String.join(", ", fields) + ")";
  }

  private static String cast(String value, Type type) {
    return "CAST(" + value + " AS " + name(type) + ")";
  }

  /** Without its parameters, which only a column may have. */
  private static String name(Type type) {
    return TypeMapping.of(type)
        + (type.members().isEmpty()
            ? ""
            : type.members().stream()
                .map(
                    member ->
                        (member.name().isEmpty() ? "" : Quoting.name(member.name()) + " ")
                            + name(member.type()))
                .collect(joining(", ", "<", ">")));
  }

  @Override
  public String exact(String text) {
    return "CAST(" + text + " AS BYTES)";
  }

  /** NaN equals nothing, and the floats in a nested value's text are not yet as they travel. */
  @Override
  public String holds(Column column, String name, String text) {
    if (column.kind() == Kind.NESTED) {
      return exact(dialect.text(column.type(), name))
          + " = (SELECT "
          + exact(dialect.text(column.type(), "seen"))
          + " FROM (SELECT "
          + value(column, text)
          + " AS seen))";
    }
    return column.kind() == Kind.FLOAT && text.equals("NaN")
        ? "IS_NAN(" + name + ")"
        : LiteralFormatter.super.holds(column, name, text);
  }

  @Override
  public String summable(String integer) {
    return "CAST(" + integer + " AS BIGNUMERIC)";
  }

  @Override
  public String textType() {
    return TypeMapping.STRING.plain().stored();
  }

  /**
   * Nothing tells identical rows apart, so all go, and those to keep are put back in the same step.
   */
  @Override
  public String deleteSome(String table, String condition, int copies, int kept) {
    return "MERGE %s USING (SELECT * FROM %1$s WHERE %s LIMIT %s) ON FALSE\n  WHEN NOT MATCHED THEN INSERT ROW\n  WHEN NOT MATCHED BY SOURCE AND %2$s THEN DELETE"
        .formatted(table, condition, kept);
  }

  @Override
  public Column quantiles(Column sketches, Kind kind) {
    if (!sketches.type().is(Kind.BINARY)) {
      throw new LockstepException(
          "column %s is %s, and a KLL sketch is BYTES"
              .formatted(sketches.name(), sketches.declared()));
    }
    TypeMapping element = kind == Kind.FLOAT ? TypeMapping.FLOAT64 : TypeMapping.INT64;
    String name = "source." + dialect.quote(sketches.name());
    return sketches.readAs(
        TypeMapping.ARRAY.madeOf(element.name(), List.of(new Type.Member("", element.plain()))),
        QUANTILES.stream()
            .map(share -> "KLL_QUANTILES.EXTRACT_POINT_%s(%s, %s)".formatted(element, name, share))
            .collect(joining(", ", "IF(" + name + " IS NULL, [], [", "])")));
  }

  /** A correlated subquery must be joined by an equality. */
  @Override
  public String orBothNull(String equal, String one, String other) {
    return one + " IS NOT DISTINCT FROM " + other;
  }
}
