package dev.lockstep.connector.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Spells bytes as text that can be read back: UTF-8 as it is, and {@code \xHH} for each byte of
 * anything else, of a control character, or of a backslash that would itself read as such an
 * escape.
 */
final class EscapedBytes {
  private static final Pattern ESCAPE = Pattern.compile("\\\\x(\\p{XDigit}{2})");
  private static final Pattern UNSAFE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\x{fffe}\\x{ffff}]|\\\\(?=x\\p{XDigit}{2})");
  private static final HexFormat HEX = HexFormat.of().withPrefix("\\x");
  private static final int MAX_SHOWN = 256;

  private EscapedBytes() {}

  static String spell(String bytes) {
    if (isPlain(bytes)) {
      return bytes;
    }
    ByteBuffer in = ByteBuffer.wrap(bytes.getBytes(ISO_8859_1));
    CharBuffer valid = CharBuffer.allocate(bytes.length());
    CharsetDecoder decoder = UTF_8.newDecoder();
    StringBuilder text = new StringBuilder();
    while (in.hasRemaining()) {
      CoderResult stop = decoder.decode(in, valid.clear(), true);
      text.append(
          UNSAFE
              .matcher(valid.flip())
              .replaceAll(
                  found -> Matcher.quoteReplacement(HEX.formatHex(found.group().getBytes(UTF_8)))));
      if (stop.isError()) {
        text.append(HEX.formatHex(new byte[] {in.get()}));
      }
    }
    return text.toString();
  }

  static String read(String spelt) {
    return isPlain(spelt)
        ? spelt
        : ESCAPE
            .matcher(of(spelt))
            .replaceAll(
                found ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(found.group(1), 16))));
  }

  /** A text's UTF-8. */
  static String of(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  private static boolean isPlain(String text) {
    return text.indexOf('\\') < 0 && StringUtils.isAsciiPrintable(text);
  }

  /**
   * A value as findings show it. A long one is shown from just before it parts from the other.
   *
   * @param offset where in the whole value these bytes begin
   */
  static String excerpt(String bytes, @Nullable String other, long offset, long length) {
    if (offset == 0 && Math.max(length, bytes.length()) <= MAX_SHOWN) {
      return spell(bytes);
    }
    int parting = other == null ? 0 : StringUtils.indexOfDifference(bytes, other);
    int from = parting < MAX_SHOWN ? 0 : parting - MAX_SHOWN / 8;
    return String.format(
        Locale.ROOT,
        "(%,d bytes, from byte %,d) %s",
        length,
        offset + from,
        spell(StringUtils.mid(bytes, from, MAX_SHOWN)));
  }

  static @Nullable String excerpt(@Nullable String bytes, @Nullable String other) {
    return bytes == null ? null : excerpt(bytes, other, 0, bytes.length());
  }
}
