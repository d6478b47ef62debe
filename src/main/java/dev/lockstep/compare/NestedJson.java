package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes arrays and composites as JSON, so that they compare field by field.
 *
 * @param besideJson whether the other side is JSON, in which a field of JSON is not quoted. Where
 *     it is quoted, its null stays apart from NULL.
 */
record NestedJson(Type type, boolean besideJson) {
  String of(String text) {
    return value(type, text);
  }

  private String value(Type of, @Nullable String text) {
    if (text == null) {
      return "null";
    }
    if (!of.array()) {
      return scalar(of, text);
    }
    // JSON has no place for bounds other than the usual ones.
    return text.startsWith("{")
        ? ArrayText.parse(text).toJson(element -> scalar(of, element))
        : CanonicalJson.quoted(text);
  }

  private String scalar(Type of, String text) {
    String canonical =
        of.kind() == Kind.FLOAT
            ? FloatText.canonical(text, of.precision())
            : CanonicalText.of(of.kind(), text);
    return switch (of.kind()) {
      case COMPOSITE -> composite(of.members(), text);
      case BOOLEAN -> canonical;
      case INTEGER, DECIMAL, FLOAT ->
          CanonicalText.decimal(canonical) == null ? CanonicalJson.quoted(canonical) : canonical;
      case JSON -> besideJson ? canonical : CanonicalJson.quoted(canonical);
      case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
          CanonicalJson.quoted(canonical.replaceFirst(" ", "T").replace("+00", "+00:00"));
      case INTERVAL -> CanonicalJson.quoted(besideJson ? text : canonical);
      default -> CanonicalJson.quoted(canonical);
    };
  }

  private String composite(List<Type.Member> members, String text) {
    List<@Nullable String> values = fields(text);
    if (values.size() != members.size()) {
      return CanonicalJson.quoted(text);
    }
    return IntStream.range(0, members.size())
        .mapToObj(
            i ->
                CanonicalJson.quoted(members.get(i).name())
                    + ":"
                    + value(members.get(i).type(), values.get(i)))
        .collect(joining(",", "{", "}"));
  }

  /** Takes {@code (1,,"a ""b""")} apart. A field with nothing in it is NULL. */
  private static List<@Nullable String> fields(String text) {
    List<@Nullable String> fields = new ArrayList<>();
    StringBuilder field = new StringBuilder();
    boolean quoted = false;
    for (int start = 1, at = 1; at < text.length(); at++) {
      char character = text.charAt(at);
      boolean last = at == text.length() - 1;
      if (last || (character == ',' && !quoted)) {
        fields.add(at == start ? null : field.toString());
        field.setLength(0);
        start = at + 1;
      } else if (character == '\\' || (quoted && text.startsWith("\"\"", at))) {
        field.append(text.charAt(++at));
      } else if (character == '"') {
        quoted = !quoted;
      } else {
        field.append(character);
      }
    }
    return fields;
  }
}
