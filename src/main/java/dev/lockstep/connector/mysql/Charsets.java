package dev.lockstep.connector.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.model.Kind;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Decodes stored text. Java's tables differ from the server's for most older charsets, and lack
 * some, so the server is asked: once for each byte of a charset that has one to a character, and
 * otherwise for each value that is not ASCII.
 */
final class Charsets {
  private static final Map<String, Charset> UNICODE =
      Map.of(
          "ucs2", StandardCharsets.UTF_16BE,
          "utf16", StandardCharsets.UTF_16BE,
          "utf16le", StandardCharsets.UTF_16LE);

  private final Database database;
  private final Map<String, Optional<@Nullable String[]>> singleBytes = new HashMap<>();

  Charsets(Database database) {
    this.database = database;
  }

  /** Null if the server cannot decode it either. Invalid bytes are marked as a query marks them. */
  @Nullable String decode(String charset, BinlogBuffer stored) {
    if (charset.startsWith("utf8")) {
      return stored.text(stored.remaining());
    }
    if (charset.equals("utf32")) {
      // Java's decoder would drop a byte-order mark, which here is a character.
      StringBuilder text = new StringBuilder();
      while (stored.remaining() > 0) {
        text.appendCodePoint((int) stored.big(4));
      }
      return text.toString();
    }
    byte[] bytes = stored.take(stored.remaining());
    Charset unicode = UNICODE.get(charset);
    if (unicode != null) {
      return new String(bytes, unicode);
    }
    String text = byServer(charset, bytes);
    return StringUtils.countMatches(text, '?')
            > StringUtils.countMatches(new String(bytes, ISO_8859_1), '?')
        ? text + Kind.INVALID_TEXT + HexFormat.of().formatHex(bytes)
        : text;
  }

  private @Nullable String byServer(String charset, byte[] bytes) {
    String conversion = "CONVERT(UNHEX(?) USING " + charset + ")";
    Optional<@Nullable String[]> table = singleBytes.computeIfAbsent(charset, this::emptyTable);
    if (table.isEmpty()) {
      String plain = new String(bytes, ISO_8859_1);
      return StringUtils.isAsciiPrintable(plain) && plain.indexOf('\\') < 0
          ? plain
          : ask(conversion, bytes);
    }
    StringBuilder text = new StringBuilder(bytes.length);
    for (byte each : bytes) {
      if (table.get()[each & 0xff] == null) {
        table.get()[each & 0xff] = ask(conversion, new byte[] {each});
      }
      if (table.get()[each & 0xff] == null) {
        return null;
      }
      text.append(table.get()[each & 0xff]);
    }
    return text.toString();
  }

  private Optional<@Nullable String[]> emptyTable(String charset) {
    int width =
        database.one(
            Sql.of(
                "SELECT max(maxlen) FROM information_schema.character_sets WHERE character_set_name"
                    + " = ?",
                charset),
            row -> row.getInt(1));
    return width == 1 ? Optional.of(new String[256]) : Optional.empty();
  }

  /** What a query prints for an expression of some bytes in hex. */
  @Nullable String ask(String expression, byte[] bytes) {
    // A longer request could pass the smallest packet size that a server may have.
    return bytes.length > 1 << 20
        ? null
        : database
            .one(
                Sql.of("SELECT " + expression, HexFormat.of().formatHex(bytes)),
                row -> Optional.ofNullable(row.getBytes(1)))
            .map(text -> new String(text, UTF_8))
            .orElse(null);
  }
}
