package dev.lockstep.jdbc;

import dev.lockstep.model.Type;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An engine's arrays, put together in SQL as PostgreSQL prints them, so that checksums can agree.
 */
public abstract class ArrayTextDialect extends PlainDialect {
  private static final Pattern ARRAY = Pattern.compile("(?is)array\\((.*)\\)");

  protected ArrayTextDialect(String engine, List<Mapping> mappings) {
    super(engine, mappings);
  }

  /**
   * The texts of an array's elements, with commas between them. {@code text} is that of {@code
   * item}.
   */
  protected abstract String listed(String array, String item, String text);

  /** A condition that a regular expression is found in a text. */
  protected abstract String matches(String text, String pattern);

  @Override
  public Type type(DeclaredType declared) {
    Matcher array = ARRAY.matcher(declared.name());
    if (!array.matches()) {
      return super.type(declared);
    }
    Type element = type(new DeclaredType(array.group(1)));
    return new Type(
        declared.name(),
        element.stored(),
        element.kind(),
        true,
        element.precision(),
        element.size(),
        List.of());
  }

  @Override
  public String text(Type type, String value) {
    Matcher array = ARRAY.matcher(type.declared());
    if (!type.array() || !array.matches()) {
      return super.text(type, value);
    }
    Type element = type(new DeclaredType(array.group(1)));
    String item = "item" + type.declared().length();
    String text = text(element, item);
    return concat(
        List.of(
            "'{'",
            listed(
                value, item, "coalesce(" + (element.array() ? text : quoted(text)) + ", 'NULL')"),
            "'}'"));
  }

  @Override
  public String concat(List<String> texts) {
    return "concat(" + String.join(", ", texts) + ")";
  }

  private String quoted(String text) {
    String quote = string("\"").text();
    String escaped =
        "replace(replace(%s, %s, %s), %s, %s)"
            .formatted(
                text, string("\\").text(), string("\\\\").text(), quote, string("\\\"").text());
    return "CASE WHEN %s THEN %s ELSE %s END"
        .formatted(
            matches(text, string("(?i)^(null)?$|[{}\",\\\\\\s]").text()),
            concat(List.of(quote, escaped, quote)),
            text);
  }
}
