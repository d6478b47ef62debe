package dev.lockstep.connector.duckdb;

import com.github.luben.zstd.ZstdInputStream;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads delimited text in any {@link TextDialect}. The libraries cannot tell {@code \N} from an
 * escaped backslash before an N, nor say on which line a byte is no character.
 */
final class DelimitedReader implements RecordReader {
  private static final int NONE = -2;

  /** Stands for bytes that are no character. No text has one half of a surrogate pair alone. */
  private static final char UNDECODED = '\udc00';

  private static final long MAX_FIELD = Runtime.getRuntime().maxMemory() / 16;

  private final Reader in;
  private final TextOptions options;
  private final char delimiter;
  private final boolean spaced;
  private final int quote;
  private final int quoteEscape;
  private final int comment;
  private final boolean backslashes;
  private final String nullWord;
  private final boolean quotedNulls;
  private final char[] buffer = new char[1 << 16];
  private final StringBuilder field = new StringBuilder();
  private int at;
  private int end;
  private int previous;
  private long currentLine = 1;
  private long recordLine;

  /** Where nothing escapes a carriage return, it ends a line only if it ended the first. */
  private boolean returnsEndLines = true;

  /** It is {@code spaced} if a space follows each delimiter. */
  DelimitedReader(Reader in, TextOptions options, char delimiter, boolean spaced) {
    this.spaced = spaced;
    this.in = in;
    this.options = options;
    this.delimiter = delimiter;
    this.quote =
        options
            .character("quote")
            .map(given -> (int) given)
            .orElse(
                options.get("quote").isEmpty() && options.dialect().quotes(delimiter) ? '"' : NONE);
    this.quoteEscape =
        options
            .character("escape")
            .map(given -> (int) given)
            .filter(given -> given != quote)
            .orElse(NONE);
    this.comment = options.character("comment").map(given -> (int) given).orElse(NONE);
    this.backslashes = options.dialect().hasBackslashEscapes();
    this.nullWord = options.nullWord();
    this.quotedNulls = options.flag("allow_quoted_nulls").orElse(false);
  }

  /** The file's text, after the lines that the user has said to skip. */
  static Reader open(Path file, TextOptions options) throws IOException {
    String compression =
        options
            .get("compression")
            .filter(name -> !name.startsWith("auto"))
            .orElse(StringUtils.substringAfterLast(file.toString(), '.'))
            .toLowerCase(Locale.ROOT);
    Charset charset = options.charset();
    InputStream stored = Files.newInputStream(file);
    try {
      InputStream bytes =
          compression.matches("gz(ip)?")
              ? new GZIPInputStream(stored)
              : compression.matches("zstd?") ? new ZstdInputStream(stored) : stored;
      return new InputStreamReader(
          bytes,
          charset
              .newDecoder()
              .onMalformedInput(CodingErrorAction.REPLACE)
              .onUnmappableCharacter(CodingErrorAction.REPLACE)
              .replaceWith(String.valueOf(UNDECODED)));
    } catch (IOException notCompressed) {
      stored.close();
      throw notCompressed;
    }
  }

  @Override
  public @Nullable List<@Nullable String> next() throws IOException {
    if (recordLine == 0) {
      skipIf('\ufeff');
      for (int left = options.skip().orElse(0); left > 0 && peek() >= 0; left--) {
        skipLine();
      }
    }
    while (peek() == comment) {
      skipLine();
    }
    if (peek() < 0) {
      return null;
    }
    boolean first = recordLine == 0;
    recordLine = currentLine;
    List<@Nullable String> fields = new ArrayList<>();
    do {
      if (spaced && !fields.isEmpty()) {
        skipIf(' ');
      }
      fields.add(readField());
    } while (skipIf(delimiter));
    boolean hadReturn = skipIf('\r');
    skipIf('\n');
    returnsEndLines &= !(first && backslashes) || hadReturn;
    return fields;
  }

  private void skipLine() throws IOException {
    while (peek() >= 0 && peek() != '\n' && peek() != '\r') {
      take();
    }
    skipIf('\r');
    skipIf('\n');
  }

  private boolean isAtFieldEnd() throws IOException {
    int next = peek();
    return next < 0 || next == delimiter || next == '\n' || (next == '\r' && returnsEndLines);
  }

  private @Nullable String readField() throws IOException {
    field.setLength(0);
    boolean blank = true;
    int matched = 0;
    while (!isAtFieldEnd()) {
      char next = take();
      if (next == quote && blank) {
        return readQuoted();
      }
      blank &= next == ' ';
      // NULL is known by how it is written, before any escape is undone.
      matched = matching(matched, next);
      if (next == '\\' && backslashes && peek() >= 0) {
        next = take();
        matched = matching(matched, next);
        next = unescaped(next);
      }
      append(next);
    }
    return matched == nullWord.length() ? null : field.toString();
  }

  private int matching(int matched, char next) {
    return matched >= 0 && matched < nullWord.length() && nullWord.charAt(matched) == next
        ? matched + 1
        : -1;
  }

  private @Nullable String readQuoted() throws IOException {
    field.setLength(0);
    while (true) {
      if (peek() < 0) {
        throw new Malformed(recordLine, "a quote is never closed", true);
      }
      char next = take();
      if (next == quote && !skipIf(quote)) {
        break;
      } else if (next == '\\' && backslashes && peek() >= 0) {
        next = unescaped(take());
      } else if (next == quoteEscape && (peek() == quote || peek() == quoteEscape)) {
        next = take();
      }
      append(next);
    }
    while (!isAtFieldEnd()) {
      if (take() != ' ') {
        throw new Malformed(recordLine, "text follows a closing quote", true);
      }
    }
    return quotedNulls && nullWord.contentEquals(field) ? null : field.toString();
  }

  private void append(char next) throws Malformed {
    if (field.append(next).length() > MAX_FIELD) {
      throw new Malformed(
          recordLine,
          "a field has over %d MiB, a sixteenth of the heap, or a quote is never closed"
              .formatted(MAX_FIELD >> 20),
          false);
    }
  }

  private static char unescaped(char letter) {
    int known = "0bfnrtvZ".indexOf(letter);
    return known < 0 ? letter : "\0\b\f\n\r\t\013\032".charAt(known);
  }

  private int peek() throws IOException {
    if (at == end) {
      at = 0;
      end = Math.max(0, in.read(buffer));
    }
    return at == end ? -1 : buffer[at];
  }

  @CanIgnoreReturnValue
  private boolean skipIf(int wanted) throws IOException {
    boolean there = peek() == wanted;
    if (there) {
      take();
    }
    return there;
  }

  /** Only after a {@link #peek} has shown a character. */
  @CanIgnoreReturnValue
  private char take() throws IOException {
    char next = buffer[at++];
    // A first line with a NUL in it is UTF-16 that has no byte-order mark.
    if ((next == UNDECODED && !Character.isHighSurrogate((char) previous))
        || (next == 0 && currentLine == 1)) {
      throw new Malformed(
          currentLine,
          "it is not text in %s. Name the file's encoding after its name, as in %s or %s"
              .formatted(
                  options.get("encoding").orElse("UTF-8"),
                  options.adding("encoding=cp1252"),
                  options.adding("encoding=utf-16")),
          false);
    }
    currentLine += next == '\n' || (next == '\r' && returnsEndLines && peek() != '\n') ? 1 : 0;
    previous = next;
    return next;
  }

  @Override
  public long line() {
    return recordLine;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
