package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * An array's text, taken apart.
 *
 * @param shape the bounds, braces, commas and NULLs, with {@link #SLOT} for each element
 */
record ArrayText(String shape, List<String> elements) {
  private static final char SLOT = '?';

  private record Placed(@Nullable BigDecimal number, String text) {}

  static ArrayText parse(String text) {
    int at = Math.max(0, text.indexOf('{'));
    StringBuilder shape = new StringBuilder(text.substring(0, at));
    List<String> elements = new ArrayList<>();
    while (at < text.length()) {
      if (isPunctuation(text.charAt(at))) {
        shape.append(text.charAt(at++));
        continue;
      }
      boolean quoted = text.charAt(at) == '"';
      StringBuilder element = new StringBuilder();
      at = quoted ? readQuoted(text, at + 1, element) : readBare(text, at, element);
      if (!quoted && "NULL".contentEquals(element)) {
        shape.append(element);
      } else {
        shape.append(SLOT);
        elements.add(element.toString());
      }
    }
    return new ArrayText(shape.toString(), elements);
  }

  /** The array's text with every element mapped and quoted. */
  String render(UnaryOperator<String> mapping) {
    StringBuilder text = new StringBuilder();
    Iterator<String> next = elements.iterator();
    for (int at = 0; at < shape.length(); at++) {
      if (shape.charAt(at) == SLOT && next.hasNext()) {
        text.append('"')
            .append(mapping.apply(next.next()).replace("\\", "\\\\").replace("\"", "\\\""))
            .append('"');
      } else {
        text.append(shape.charAt(at));
      }
    }
    return text.toString();
  }

  /** The array as JSON, with every element mapped to JSON. */
  String toJson(UnaryOperator<String> mapping) {
    StringBuilder json = new StringBuilder();
    Iterator<String> next = elements.iterator();
    for (char piece : StringUtils.replaceChars(shape, "{}NUL", "[]nul").toCharArray()) {
      json.append(piece == SLOT && next.hasNext() ? mapping.apply(next.next()) : piece);
    }
    return json.toString();
  }

  /**
   * A list's elements in order, with the NULLs last. An array of more dimensions stays as it is.
   */
  ArrayText sorted(UnaryOperator<String> literals) {
    if (shape.indexOf('{') != shape.lastIndexOf('{') || !shape.endsWith("}")) {
      return this;
    }
    List<String> ordered =
        elements.stream()
            .map(literals)
            .map(text -> new Placed(CanonicalText.decimal(text), text))
            .sorted(
                Comparator.comparing(
                        Placed::number, Comparator.nullsLast(Comparator.naturalOrder()))
                    .thenComparing(Placed::text))
            .map(Placed::text)
            .toList();
    String slots =
        Stream.concat(
                Collections.nCopies(ordered.size(), String.valueOf(SLOT)).stream(),
                Collections.nCopies(StringUtils.countMatches(shape, "NULL"), "NULL").stream())
            .collect(joining(",", "{", "}"));
    return new ArrayText(slots, ordered);
  }

  /** Whether it has one dimension, the usual bounds and no NULL. */
  boolean isFlat() {
    return shape.matches("\\{[?,]*}");
  }

  private static int readQuoted(String text, int start, StringBuilder element) {
    int at = start;
    for (; at < text.length() && text.charAt(at) != '"'; at++) {
      boolean escape = text.charAt(at) == '\\' && at + 1 < text.length();
      element.append(text.charAt(escape ? ++at : at));
    }
    return at + 1;
  }

  private static int readBare(String text, int start, StringBuilder element) {
    int at = start;
    while (at < text.length() && !isPunctuation(text.charAt(at))) {
      element.append(text.charAt(at++));
    }
    return at;
  }

  private static boolean isPunctuation(char character) {
    return character == '{' || character == '}' || character == ',';
  }
}
