package dev.lockstep.connector.mysql;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.FloatText;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads the values of the binlog's rows into the text that a query gives for them. */
record BinlogValueDecoder(Charsets charsets) {
  /** Gives null for a value that it cannot show. */
  @FunctionalInterface
  interface Decoder {
    @Nullable String apply(BinlogBuffer stored);
  }

  /**
   * How one column is stored.
   *
   * @param counted whether {@code bytes} is the width of a length, or else of the value itself
   */
  record Cell(int bytes, boolean counted, boolean json, Decoder decoder) {
    BinlogBuffer take(BinlogBuffer row) {
      return row.slice(counted ? row.little(bytes) : bytes);
    }
  }

  private static final int ENUM = 247;
  private static final int SET = 248;
  private static final Decoder UNKNOWN = stored -> null;
  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");

  /** False for a column whose values the stream may have to give as unknown. */
  static boolean showsEveryValue(Column column) {
    boolean labelled =
        TypeMapping.of(column.type()) == TypeMapping.ENUM || column.kind() == Kind.SET;
    // The catalog prints a question mark for a character of four bytes.
    return labelled ? !column.declared().contains("?") : !column.declared().contains("COMPRESSED");
  }

  /** Empty if the storage is not that of these columns. Hidden ones may follow them. */
  List<Cell> of(List<MySqlCatalog.Stored> columns, byte[] types, BinlogBuffer details) {
    List<Cell> cells = new ArrayList<>();
    Column hidden = new Column("", TypeMapping.describe("", "", 0, 0), true, null, null, null);
    for (int i = 0; i < types.length; i++) {
      boolean shown = i < columns.size() && !columns.get(i).virtual();
      Column column = shown ? columns.get(i).column() : hidden;
      Cell cell = cell(types[i] & 0xff, details, column);
      if (cell == null) {
        return List.of();
      }
      cells.add(
          shown && showsEveryValue(column)
              ? cell
              : new Cell(cell.bytes(), cell.counted(), cell.json(), UNKNOWN));
    }
    return columns.isEmpty() || types.length < columns.size() ? List.of() : cells;
  }

  private @Nullable Cell cell(int storage, BinlogBuffer details, Column column) {
    return switch (storage) {
      case 1, 2 -> integer(storage, column);
      case 9 -> integer(3, column);
      case 3 -> integer(4, column);
      case 8 -> integer(8, column);
      case 4 ->
          fixed(
              details.oneByte(),
              stored -> FloatText.print(Float.intBitsToFloat((int) stored.little(4)), Float.SIZE));
      case 5 ->
          fixed(
              details.oneByte(),
              stored -> FloatText.print(Double.longBitsToDouble(stored.little(8)), Double.SIZE));
      case 246 -> {
        int digits = details.oneByte();
        int scale = details.oneByte();
        yield fixed(
            PackedDecimal.bytes(digits, scale),
            stored -> PackedDecimal.read(stored, digits, scale).toPlainString());
      }
      case 13 -> fixed(1, PackedTimes::year);
      case 10 -> fixed(3, PackedTimes::date);
      case 17 -> fixed(4 + (details.oneByte() + 1) / 2, PackedTimes::timestamp);
      case 18 -> fixed(5 + (details.oneByte() + 1) / 2, PackedTimes::dateTime);
      case 19 -> fixed(3 + (details.oneByte() + 1) / 2, PackedTimes::time);
      case 16 -> fixed(Math.min(1, details.oneByte()) + details.oneByte(), asQueried(column));
      case 15, 141 -> new Cell(details.little(2) > 255 ? 2 : 1, true, false, string(column, 0));
      case 252, 255, 242, 140 -> new Cell(details.oneByte(), true, false, string(column, 0));
      case 245 -> new Cell(details.oneByte(), true, true, BinaryJson::text);
      case 254 -> padded(details.oneByte(), details.oneByte(), column);
      default -> null;
    };
  }

  private static Cell fixed(int bytes, Decoder decoder) {
    return new Cell(bytes, false, false, decoder);
  }

  private static Cell integer(int bytes, Column column) {
    return fixed(
        bytes,
        TypeMapping.isUnsigned(column.declared())
            ? stored -> Long.toUnsignedString(stored.little(bytes))
            : stored -> Long.toString(stored.signed(bytes)));
  }

  /**
   * One storage serves CHAR, BINARY, ENUM and SET. Two bits of a long length hide in the first
   * byte.
   */
  private Cell padded(int first, int second, Column column) {
    if (first != ENUM && first != SET) {
      int length = (~first & 0x30) << 4 | second;
      return new Cell(length > 255 ? 2 : 1, true, false, string(column, length));
    }
    List<String> labels =
        LABEL.matcher(column.declared()).results().map(label -> unescaped(label.group(1))).toList();
    return fixed(
        second,
        stored -> {
          long value = stored.little(second);
          if (first == ENUM) {
            return value == 0 ? "" : value > labels.size() ? null : labels.get((int) value - 1);
          }
          BitSet members = BitSet.valueOf(new long[] {value});
          // The server puts a comma only after text, so an empty first member leaves no trace.
          return members.length() > labels.size()
              ? null
              : StringUtils.stripStart(
                  members.stream().mapToObj(labels::get).collect(joining(",")), ",");
        });
  }

  private static String unescaped(String label) {
    return StringUtils.replaceEach(
        label,
        new String[] {"''", "\\\\", "\\n", "\\r", "\\0"},
        new String[] {"'", "\\", "\n", "\r", "\0"});
  }

  /** The binlog cuts the zeros off a binary value of fixed length. */
  private Decoder string(Column column, int length) {
    String collation = column.collation();
    if (collation != null) {
      String charset = TypeMapping.charsetOf(collation);
      return stored -> charsets.decode(charset, stored);
    }
    Function<BinlogBuffer, byte[]> whole =
        stored ->
            Arrays.copyOf(
                stored.from(0).take(stored.remaining()), Math.max(length, stored.remaining()));
    Function<byte[], String> decoder = TypeMapping.of(column.type()).decoder(column.type());
    return switch (TypeMapping.of(column.type())) {
      case UUID ->
          stored -> {
            BinlogBuffer bytes = new BinlogBuffer(whole.apply(stored));
            return new java.util.UUID(bytes.big(8), bytes.big(8)).toString();
          };
      case INET ->
          stored ->
              charsets.ask(
                  "CAST(UNHEX(?) AS " + TypeMapping.nameOf(column.type()) + ")",
                  whole.apply(stored));
      default -> stored -> decoder.apply(whole.apply(stored));
    };
  }

  private static Decoder asQueried(Column column) {
    Function<byte[], String> decoder = TypeMapping.of(column.type()).decoder(column.type());
    return stored -> decoder.apply(stored.take(stored.remaining()));
  }
}
