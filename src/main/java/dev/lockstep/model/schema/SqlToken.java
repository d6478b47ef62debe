package dev.lockstep.model.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A piece of SQL text.
 *
 * @param text without its quotes
 * @param start where it begins in the whole, and {@code end} where it ends
 */
public record SqlToken(Form form, String text, int start, int end) {
  public enum Form {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    SYMBOL
  }

  /** How an engine quotes. */
  public enum Quoting {
    /**
     * The dollar quotes in which PostgreSQL prints a routine's body are passed over, so that the
     * body is split too.
     */
    STANDARD(
        "(?<name>\"(?:[^\"]++|\"\")*+\")|(?<string>'(?:[^']++|'')*+'|\\$(?!function\\$|procedure\\$)(?<tag>\\w*+)\\$.*?\\$\\k<tag>\\$)|/\\*.*?\\*/|--[^\\n"
            + "]*+"),

    /** The server runs a comment that has a version, so its content counts. */
    MYSQL(
        "(?<name>`(?:[^`]++|``)*+`)|(?<string>'(?:[^'\\\\]++|''|\\\\.)*+'|\"(?:[^\"\\\\]++|\"\"|\\\\.)*+\")|/\\*M?!\\d*|/\\*.*?\\*/|\\*/");

    @SuppressWarnings("ImmutableEnumChecker") // A pattern is immutable.
    private final Pattern tokens;

    Quoting(String quoted) {
      this.tokens =
          Pattern.compile(
              "(?s)"
                  + quoted
                  + "|-- [^\\n"
                  + "]*+|(?<number>\\d++(?:\\.\\d++)?(?![\\p{L}_]))|(?<word>[\\p{L}\\p{N}_$]++)|(?<symbol>::|->>?|\\|\\||!?~~?\\*?|[<>=!]++|\\S)");
    }
  }

  /** Comments are left out. */
  public static List<SqlToken> split(String sql, Quoting quoting) {
    List<SqlToken> tokens = new ArrayList<>();
    for (Matcher found = quoting.tokens.matcher(sql); found.find(); ) {
      Form form =
          found.start("name") >= 0
              ? Form.QUOTED_NAME
              : found.start("string") >= 0
                  ? Form.STRING
                  : found.start("number") >= 0
                      ? Form.NUMBER
                      : found.start("word") >= 0
                          ? Form.WORD
                          : found.start("symbol") >= 0 ? Form.SYMBOL : null;
      if (form != null) {
        String text =
            form == Form.QUOTED_NAME || form == Form.STRING
                ? unquoted(found.group())
                : found.group();
        tokens.add(
            new SqlToken(
                form,
                form == Form.STRING && quoting == Quoting.MYSQL ? unescaped(text) : text,
                found.start(),
                found.end()));
      }
    }
    return tokens;
  }

  private static String unquoted(String quoted) {
    String quote = quoted.substring(0, 1);
    return quoted.substring(1, quoted.length() - 1).replace(quote + quote, quote);
  }

  private static String unescaped(String text) {
    return Pattern.compile("(?s)\\\\(.)")
        .matcher(text)
        .replaceAll(
            escape ->
                switch (escape.group(1)) {
                  case "n" -> "\n";
                  case "r" -> "\r";
                  case "0" -> "\0";
                  default -> "$1";
                });
  }

  /** Whether it is this keyword or symbol, and not in quotes. */
  public boolean is(String word) {
    return (form == Form.WORD || form == Form.SYMBOL) && text.equalsIgnoreCase(word);
  }

  public boolean isName() {
    return form == Form.WORD || form == Form.QUOTED_NAME;
  }
}
