package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.NestedValueBuilder;
import dev.lockstep.compare.SpatialValue;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import dev.lockstep.sql.write.LiteralFormatter;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Values for DuckDB. */
record DuckDbLiteralFormatter(DuckDbDialect dialect)
    implements LiteralFormatter, NestedValueBuilder.Writer {
  @Override
  public List<String> settings() {
    return List.of("SET TimeZone = 'UTC'");
  }

  @Override
  public String string(String text) {
    return SPECIAL.matcher(text.replace("\\", "")).find()
        ? "decode(unhex('" + LiteralFormatter.hex(text) + "'))"
        : LiteralFormatter.plainString(text);
  }

  @Override
  public String value(Column column, String text) {
    Type type = column.type();
    if (type.is(Kind.TEXT)) {
      return string(text);
    }
    String written = NestedValueBuilder.write(type, text, this);
    return type.isList() || type.isRecord()
        ? cast(written, type)
        : LiteralFormatter.isBare(column, text) ? text : written;
  }

  @Override
  public String scalar(Type type, @Nullable String text) {
    if (text == null) {
      return cast("NULL", type);
    }
    return switch (type.kind()) {
      case BINARY -> "unhex(" + string(Strings.CS.removeStart(text, "\\x")) + ")";
      case SHAPE -> cast(string(SpatialValue.read(text).map(SpatialValue::wkt).orElse(text)), type);
      default -> cast(string(type.kind().isMoment() ? DuckDbDialect.era(text) : text), type);
    };
  }

  @Override
  public String list(Type type, List<String> elements) {
    return elements.stream()
        .map(element -> element.startsWith("CAST(NULL AS ") ? "NULL" : element)
        .collect(joining(", ", "[", "]"));
  }

  @Override
  public String record(Type type, List<String> fields) {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> dialect.quote(type.members().get(i).name()) + " := " + fields.get(i))
        .collect(joining(", ", "struct_pack(", ")"));
  }

  private static String cast(String value, Type type) {
    return "CAST(" + value + " AS " + type.declared() + ")";
  }

  @Override
  public String exact(String text) {
    return "encode(" + text + ")";
  }

  @Override
  public String textType() {
    return TypeMapping.describe("VARCHAR").stored();
  }

  @Override
  public String deleteSome(String table, String condition, int copies, int kept) {
    return "DELETE FROM %s\n  WHERE rowid IN (SELECT rowid FROM %1$s WHERE %s OFFSET %s)\n  AND (SELECT count(*) FROM %1$s WHERE %2$s) = %s"
        .formatted(table, condition, kept, copies);
  }
}
