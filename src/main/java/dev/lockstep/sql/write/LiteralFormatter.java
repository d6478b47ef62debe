package dev.lockstep.sql.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.sql.Dialect;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** How one engine spells values inside a statement that people read, and that binds nothing. */
public interface LiteralFormatter {
  /**
   * What a literal spells out, so that no setting changes its meaning and it cannot drive a
   * terminal.
   */
  Pattern SPECIAL = Pattern.compile("[\\\\\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\x{fffe}\\x{ffff}]");

  Dialect dialect();

  /** The statements that a script begins with. */
  List<String> settings();

  String string(String text);

  /** A value that can be assigned to the column, from the text in which it travels. */
  String value(Column column, String text);

  /** A text, such that it equals another only if every character does. */
  String exact(String text);

  /** The name in {@link Type#stored} of the type of text. */
  String textType();

  /**
   * Removes some of the rows that meet a condition. It need do so only if there are {@code copies}
   * of them.
   */
  String deleteSome(String table, String condition, int copies, int kept);

  /**
   * True only if a column holds exactly this value. Where the engine's equality is exact, an index
   * serves it.
   */
  default String holds(Column column, String name, String text) {
    if (column.kind().isPlain() && !column.type().array()) {
      return name + " = " + value(column, text);
    }
    return (text.isEmpty() ? name + " IS NOT NULL AND " : "")
        + exact(dialect().text(column.type(), name))
        + " = "
        + exact(string(text));
  }

  default String isNull(Column column, String name) {
    return name + " IS NULL";
  }

  /** A condition under which two keys are equal, widened to two NULLs. */
  default String orBothNull(String equal, String one, String other) {
    return "(%s OR (%s IS NULL AND %s IS NULL))".formatted(equal, one, other);
  }

  /** An integer, such that a sum of many does not overflow. */
  default String summable(String integer) {
    return integer;
  }

  /** What stands between an {@code INSERT}'s columns and its query. */
  default String beforeQuery() {
    return "";
  }

  /** A statement that fails if the condition holds, with an error that quotes the message. */
  default String failIf(String condition, String message) {
    return "SELECT CASE WHEN %s\n  THEN error(%s) END".formatted(condition, string(message));
  }

  /** Whether an {@code UPDATE} may change the column unless it is set to itself. */
  default boolean changesByItself(Column column) {
    return false;
  }

  /** See {@code WriteOperations.quantiles}. */
  default Column quantiles(Column sketches, Kind kind) {
    throw new LockstepException("only BigQuery has KLL sketches, and both tables must be there");
  }

  /** Whether the text is a number that needs no quotes. */
  static boolean isBare(Column column, String text) {
    return (column.type().is(Kind.INTEGER) || column.type().is(Kind.DECIMAL))
        && text.matches("-?\\d{1,18}+(\\.\\d{1,12}+)?");
  }

  static String plainString(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(UTF_8));
  }
}
