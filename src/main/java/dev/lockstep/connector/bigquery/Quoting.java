package dev.lockstep.connector.bigquery;

import dev.lockstep.sql.write.LiteralFormatter;
import java.util.regex.Pattern;

/**
 * Users' text in a query. It is written out rather than bound, since a query takes only 10,000
 * parameters and a round has more keys.
 */
final class Quoting {
  private static final Pattern SPECIAL = Pattern.compile("['`]|" + LiteralFormatter.SPECIAL);

  private Quoting() {}

  static String string(String text) {
    return "'" + escaped(text) + "'";
  }

  static String name(String identifier) {
    return "`" + escaped(identifier) + "`";
  }

  private static String escaped(String text) {
    return SPECIAL
        .matcher(text)
        .replaceAll(
            found ->
                (found.group().length() == 1 ? "\\\\u%04x" : "\\\\U%08x")
                    .formatted(found.group().codePointAt(0)));
  }
}
