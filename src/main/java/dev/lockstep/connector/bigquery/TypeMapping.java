package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.StandardSQLTypeName;
import dev.lockstep.compare.FloatText;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** What each type's values mean, and the SQL that makes the text in which they travel. */
enum TypeMapping {
  BOOL(Kind.BOOLEAN, "CAST($v AS STRING)"),
  INT64(Kind.INTEGER, "CAST($v AS STRING)"),
  NUMERIC(Kind.DECIMAL, "CAST($v AS STRING)"),
  BIGNUMERIC(Kind.DECIMAL, "CAST($v AS STRING)"),
  /** Seventeen digits give every double back. A cast is only said to come close. */
  FLOAT64(Kind.FLOAT, "FORMAT('%.17g', $v)"),
  STRING(Kind.TEXT, "$v"),
  BYTES(Kind.BINARY, "CONCAT('\\\\x', TO_HEX($v))"),
  JSON(Kind.JSON, "IF($v IS NULL, NULL, TO_JSON_STRING($v))"),
  DATE(Kind.DATE, "FORMAT_DATE('%E4Y-%m-%d', $v)"),
  TIME(Kind.TIME, "FORMAT_TIME('%H:%M:%E*S', $v)"),
  DATETIME(Kind.TIMESTAMP, "FORMAT_DATETIME('%E4Y-%m-%d %H:%M:%E*S', $v)"),
  TIMESTAMP(Kind.TIMESTAMP_WITH_ZONE, "FORMAT_TIMESTAMP('%E4Y-%m-%d %H:%M:%E*S+00', $v, 'UTC')"),
  /** The parts of the time all have its sign. */
  INTERVAL(
      Kind.INTERVAL,
      """
      FORMAT('%d mons %d days %s%02d:%02d:%02d.%06d', EXTRACT(YEAR FROM $v) * 12 + EXTRACT(MONTH FROM $v), \
      EXTRACT(DAY FROM $v), IF(LEAST(EXTRACT(HOUR FROM $v), EXTRACT(MINUTE FROM $v), \
      EXTRACT(SECOND FROM $v), EXTRACT(MICROSECOND FROM $v)) < 0, '-', ''), ABS(EXTRACT(HOUR FROM $v)), \
      ABS(EXTRACT(MINUTE FROM $v)), ABS(EXTRACT(SECOND FROM $v)), ABS(EXTRACT(MICROSECOND FROM $v)))\
      """),
  GEOGRAPHY(Kind.SHAPE, "CONCAT('\\\\x', TO_HEX(ST_ASBINARY($v)))"),

  // These are made of others, which their types' members describe.
  RANGE(Kind.OTHER, ""),
  STRUCT(Kind.NESTED, ""),
  ARRAY(Kind.NESTED, "");

  static final int MICROSECONDS = 6;
  private static final String PREFIX = "bigquery:";

  /** In a nested value's text: a string, or the mark and the digits of a float. */
  private static final Pattern MARKED = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|#([^,\\]}]+)");

  private final Kind kind;
  private final String text;

  TypeMapping(Kind kind, String text) {
    this.kind = kind;
    this.text = text;
  }

  static TypeMapping of(Type type) {
    return valueOf(type.stored().substring(PREFIX.length()));
  }

  /** The digits that a decimal of this type can have after its point. */
  int scale() {
    return this == NUMERIC ? 9 : 38;
  }

  /** And before it. A {@code BIGNUMERIC} holds some numbers of one digit more. */
  int wholeDigits() {
    return this == NUMERIC ? 29 : 38;
  }

  static Column column(Field field) {
    Type type = describe(field, field.getMode() == Field.Mode.REPEATED);
    boolean collated = StringUtils.isNotEmpty(field.getCollation());
    return new Column(
        field.getName(),
        type,
        field.getMode() == null || field.getMode() == Field.Mode.NULLABLE,
        type.kind() == Kind.TEXT && !collated
            ? Column.BY_CODE_POINTS
            : Column.naturalOrder(type.kind()),
        collated ? field.getCollation() : null,
        null);
  }

  private static Type describe(Field field, boolean repeated) {
    if (repeated) {
      Type element = describe(field, false);
      return ARRAY.madeOf(element.declared(), List.of(new Type.Member("", element)));
    }
    TypeMapping mapping = valueOf(field.getType().getStandardType().name());
    return switch (mapping) {
      case STRUCT -> {
        List<Type.Member> members =
            field.getSubFields().stream()
                .map(TypeMapping::column)
                .map(member -> new Type.Member(member.name(), member.type()))
                .toList();
        yield STRUCT.madeOf(
            members.stream()
                .map(member -> member.name() + " " + member.type().declared())
                .collect(joining(", ")),
            members);
      }
      case RANGE -> {
        Type end = valueOf(field.getRangeElementType().getType()).plain();
        yield RANGE.madeOf(end.declared(), List.of(new Type.Member("", end)));
      }
      case NUMERIC, BIGNUMERIC ->
          field.getPrecision() == null
              ? mapping.plain()
              : mapping.decimal(
                  field.getPrecision().intValue(),
                  requireNonNullElse(field.getScale(), 0L).intValue());
      case STRING, BYTES ->
          field.getMaxLength() == null
              ? mapping.plain()
              : Type.scalar(
                  mapping + "(" + field.getMaxLength() + ")",
                  PREFIX + mapping,
                  mapping.kind,
                  Type.UNLIMITED,
                  (int) Math.min(Type.UNLIMITED, field.getMaxLength()));
      default -> mapping.plain();
    };
  }

  /** The type with no parameters. */
  Type plain() {
    int precision =
        switch (this) {
          case NUMERIC, BIGNUMERIC -> scale();
          case FLOAT64 -> Double.SIZE;
          case TIME, DATETIME, TIMESTAMP, INTERVAL -> MICROSECONDS;
          default -> Type.UNLIMITED;
        };
    int size =
        switch (this) {
          case INT64 -> Long.SIZE - 1;
          case NUMERIC -> 38;
          case BIGNUMERIC -> 77;
          default -> Type.UNLIMITED;
        };
    return Type.scalar(name(), PREFIX + name(), kind, precision, size);
  }

  Type decimal(int digits, int scale) {
    return Type.scalar(
        "%s(%s, %s)".formatted(this, digits, scale), PREFIX + name(), kind, scale, digits);
  }

  Type madeOf(String declared, List<Type.Member> members) {
    return new Type(
        this + "<" + declared + ">",
        PREFIX + name(),
        kind,
        false,
        Type.UNLIMITED,
        Type.UNLIMITED,
        members);
  }

  /** The field of a column of one of the plain types, or of a decimal. */
  static Field field(Column column) {
    Type type = column.type();
    TypeMapping mapping = of(type);
    Field.Builder field =
        Field.newBuilder(column.name(), StandardSQLTypeName.valueOf(mapping.name()))
            .setMode(column.nullable() ? Field.Mode.NULLABLE : Field.Mode.REQUIRED);
    if (type.kind() == Kind.DECIMAL && !type.equals(mapping.plain())) {
      field.setPrecision((long) type.size()).setScale((long) type.precision());
    } else if (type.size() != mapping.plain().size()) {
      field.setMaxLength((long) type.size());
    }
    return field.build();
  }

  /** SQL for a value's text, which {@link #decoder} finishes. */
  static String text(Type type, String value) {
    return text(type, value, false);
  }

  /** {@code ordered} keeps the elements of arrays in their order. */
  static String text(Type type, String value, boolean ordered) {
    TypeMapping mapping = of(type);
    return switch (mapping) {
      case ARRAY -> json(type, value, 0, ordered);
      case STRUCT -> "IF(%s IS NULL, NULL, %s)".formatted(value, json(type, value, 0, ordered));
      case RANGE -> {
        // As PostgreSQL prints its ranges.
        Type end = type.members().get(0).type();
        String quote = end.kind() == Kind.DATE ? "''" : "'\"'";
        yield "IF(%s IS NULL, NULL, CONCAT(IFNULL(CONCAT('[', %s, %s, %2$s), '('), ',', IFNULL(CONCAT(%2$s, %s, %2$s), ''), ')'))"
            .formatted(
                value,
                quote,
                text(end, "RANGE_START(" + value + ")"),
                text(end, "RANGE_END(" + value + ")"));
      }
      default -> mapping.text.replace("$v", value);
    };
  }

  /**
   * The value as other engines' arrays and composites are turned into JSON. Unless they are
   * ordered, elements are sorted, so that two arrays that are the same multiset have the same text.
   */
  private static String json(Type type, String value, int depth, boolean ordered) {
    String made =
        switch (of(type)) {
          case ARRAY ->
              "CONCAT('[', IFNULL((SELECT STRING_AGG(lockstep_text, ',' ORDER BY lockstep_%s) FROM (SELECT %s AS lockstep_text, lockstep_place FROM UNNEST(%s) AS lockstep_%s WITH OFFSET AS lockstep_place)), ''), ']')"
                  .formatted(
                      ordered ? "place" : "text",
                      json(type.members().get(0).type(), "lockstep_" + depth, depth + 1, ordered),
                      value,
                      depth);
          case STRUCT ->
              type.members().stream()
                  .map(
                      member ->
                          "TO_JSON_STRING(%s), ':', %s"
                              .formatted(
                                  Quoting.string(member.name()),
                                  json(
                                      member.type(),
                                      value + "." + Quoting.name(member.name()),
                                      depth,
                                      ordered)))
                  .collect(
                      joining(
                          ", ',', ", "IF(" + value + " IS NULL, NULL, CONCAT('{', ", ", '}'))"));
          case BOOL, INT64, NUMERIC, BIGNUMERIC -> text(type, value);
          case FLOAT64 -> "CONCAT('#', " + text(type, value) + ")";
          case DATETIME, TIMESTAMP ->
              "TO_JSON_STRING(REPLACE(REPLACE("
                  + text(type, value)
                  + ", ' ', 'T'), '+00', '+00:00'))";
          default -> "TO_JSON_STRING(" + text(type, value) + ")";
        };
    return "IFNULL(" + made + ", 'null')";
  }

  /** Gives floats their fewest digits, which SQL cannot. */
  static UnaryOperator<String> decoder(Type type) {
    return switch (type.kind()) {
      case FLOAT -> TypeMapping::shortest;
      case NESTED ->
          text ->
              MARKED
                  .matcher(text)
                  .replaceAll(
                      found ->
                          found.group(1) == null
                              ? "$0"
                              : shortest(found.group(1)).replaceFirst("^-?[A-Z].*", "\"$0\""));
      default -> text -> text;
    };
  }

  private static String shortest(String printed) {
    return FloatText.print(
        Double.parseDouble(printed.replace("nan", "NaN").replace("inf", "Infinity")), Double.SIZE);
  }
}
