package dev.lockstep.connector.mysql;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.lockstep.compare.FloatText;
import java.util.Base64;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** MySQL's stored form of JSON, as text that means what a query prints. */
final class BinaryJson {
  private static final int LITERAL = 4;
  private static final int FRACTION_BITS = 24;
  private static final List<String> LITERALS = List.of("null", "true", "false");

  private final StringBuilder out = new StringBuilder();

  private BinaryJson() {}

  static String text(BinlogBuffer stored) {
    if (stored.remaining() == 0) {
      return "null";
    }
    BinaryJson json = new BinaryJson();
    json.value(stored.oneByte(), stored);
    return json.out.toString();
  }

  private void value(int type, BinlogBuffer data) {
    switch (type) {
      case 0, 1 -> container(data, type == 0 ? 2 : 4, true);
      case 2, 3 -> container(data, type == 2 ? 2 : 4, false);
      case LITERAL -> out.append(LITERALS.get(data.oneByte()));
      case 5, 7, 9 -> out.append(data.signed(1 << ((type - 3) / 2)));
      case 6, 8, 10 -> out.append(Long.toUnsignedString(data.little(1 << ((type - 4) / 2))));
      case 11 -> out.append(FloatText.print(Double.longBitsToDouble(data.little(8)), Double.SIZE));
      case 12 -> quote(data.text(length(data)));
      case 15 -> opaque(data.oneByte(), data.slice(length(data)));
      default -> throw new IllegalArgumentException("a JSON value of type " + type);
    }
  }

  /** A count and a size, the keys' places, and then each value's type with its place or itself. */
  private void container(BinlogBuffer data, int width, boolean object) {
    long count = data.from(0).little(width);
    BinlogBuffer keys = data.from(2L * width);
    BinlogBuffer values = keys.from(object ? count * (width + 2) : 0);
    out.append(object ? '{' : '[');
    for (long i = 0; i < count; i++) {
      out.append(i == 0 ? "" : ", ");
      if (object) {
        quote(data.from(keys.little(width)).text(keys.little(2)));
        out.append(": ");
      }
      int type = values.oneByte();
      BinlogBuffer entry = values.slice(width);
      value(
          type,
          type >= LITERAL && type <= (width == 2 ? 6 : 8) ? entry : data.from(entry.little(width)));
    }
    out.append(object ? '}' : ']');
  }

  /** A value of one of SQL's types, which goes by that type's number. */
  private void opaque(int type, BinlogBuffer data) {
    switch (type) {
      case 246 -> {
        int digits = data.oneByte();
        int scale = data.oneByte();
        out.append(PackedDecimal.read(data, digits, scale).toPlainString());
      }
      case 7, 10, 11, 12 -> {
        long packed = data.little(8);
        long fields = Math.abs(packed) >> FRACTION_BITS;
        long micros = Math.abs(packed) & ((1 << FRACTION_BITS) - 1);
        String text =
            type == 11
                ? (packed < 0 ? "-" : "") + PackedTimes.clock(fields, micros)
                : PackedTimes.dateTime(fields, micros);
        quote(type == 10 ? StringUtils.substringBefore(text, ' ') : text);
      }
      case 253 -> quote(data.text(data.remaining()));
      default ->
          quote(
              "base64:type"
                  + type
                  + ":"
                  + Base64.getMimeEncoder(76, new byte[] {'\n'})
                      .encodeToString(data.take(data.remaining())));
    }
  }

  /** Seven bits to a byte, the low ones first. */
  private static long length(BinlogBuffer data) {
    long length = 0;
    for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
      next = data.oneByte();
      length |= (long) (next & 0x7f) << shift;
    }
    return length;
  }

  private void quote(String text) {
    out.append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, out);
    out.append('"');
  }
}
