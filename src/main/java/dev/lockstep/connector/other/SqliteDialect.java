package dev.lockstep.connector.other;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.JdbcValueReaders;
import dev.lockstep.jdbc.Mapping;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Sql;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.ArrayUtils;

/** In SQLite any column can hold any value, so a declared type only says what its values mean. */
final class SqliteDialect extends UnknownDialect {
  /** In the order of SQLite's own rules of affinity. It rounds no decimal, and has no times. */
  private static final List<Mapping> TYPES =
      List.of(
          Mapping.of(".*INT.*", Kind.INTEGER),
          Mapping.of(".*(CHAR|CLOB|TEXT).*", Kind.TEXT),
          Mapping.of(".*BLOB.*", Kind.BINARY),
          Mapping.of(".*(REAL|FLOA|DOUB).*", Kind.FLOAT),
          Mapping.of("(DEC|NUM).*", Kind.DECIMAL).ofDigits(Type.UNLIMITED),
          Mapping.of("BOOL.*", Kind.BOOLEAN),
          Mapping.of("JSON", Kind.JSON),
          Mapping.of(".*", Kind.UNTYPED));

  SqliteDialect() {
    super("sqlite", TYPES.stream());
  }

  @Override
  public Type type(DeclaredType declared) {
    return super.type(new DeclaredType(declared.name()));
  }

  /**
   * Nothing holds a text to UTF-8, and the driver turns every byte that is no character into the
   * same one.
   */
  @Override
  public Decoder decoder(Type type) {
    if (type.kind() == Kind.BINARY) {
      // A text or a number there is its bytes.
      return (row, column) ->
          row.getObject(column) == null
              ? null
              : JdbcValueReaders.hex(ArrayUtils.nullToEmpty(row.getBytes(column)));
    }
    return (row, column) -> {
      String text = JdbcValueReaders.whatever(row, column);
      if (text == null || text.indexOf(JdbcValueReaders.NOT_TEXT.charAt(0)) < 0) {
        return text;
      }
      byte[] bytes = row.getBytes(column);
      return Arrays.equals(bytes, text.getBytes(UTF_8))
          ? text
          : JdbcValueReaders.NOT_TEXT + HexFormat.of().formatHex(bytes);
    };
  }

  @Override
  public Optional<Sql> partialIndexes(TableName table) {
    return Optional.of(Sql.of("SELECT name FROM pragma_index_list(?) WHERE partial", table.name()));
  }

  @Override
  public String isTrue(String value) {
    return "(%s + 0 <> 0 OR lower(%1$s) IN ('t', 'true'))".formatted(value);
  }

  @Override
  public boolean finds(Projection.Field field) {
    return super.finds(field) && field.column().kind() != Kind.DECIMAL;
  }

  /** The column's affinity turns the text into a number where it is one. */
  @Override
  public Optional<Sql> literal(Column column, String value) {
    return Optional.of(
        JdbcValueReaders.bytesOf(value)
            .map(digits -> Sql.of("CAST(X'" + digits + "' AS text)"))
            .orElseGet(() -> string(value)));
  }

  @Override
  public String exact(String text) {
    return "CAST(" + text + " AS blob)";
  }

  @Override
  public String asMoment(Type type, String value) {
    return "strftime('%Y-%m-%d %H:%M:%f', " + value + ")";
  }

  @Override
  public String timestamp(String time) {
    return "'" + time + "'";
  }
}
