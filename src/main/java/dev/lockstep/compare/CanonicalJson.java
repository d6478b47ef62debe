package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Map;
import java.util.TreeMap;

/** JSON with its keys sorted, no spacing, and one spelling for each number. */
public final class CanonicalJson {
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxStringLength(Integer.MAX_VALUE)
                          .maxNameLength(Integer.MAX_VALUE)
                          .build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private CanonicalJson() {}

  /** Text that is not JSON, or nests deeper than 1,000 levels, comes back unchanged. */
  static String of(String text, boolean sortArrays) {
    JsonNode tree = read(text);
    return tree.isMissingNode() ? text : of(tree, sortArrays);
  }

  static String of(JsonNode tree, boolean sortArrays) {
    return append(tree, sortArrays, new StringBuilder()).toString();
  }

  /** The missing node for text that is not JSON. */
  public static JsonNode read(String text) {
    try {
      return MAPPER.readTree(text);
    } catch (JsonProcessingException | NumberFormatException notJson) {
      return MAPPER.missingNode();
    }
  }

  private static StringBuilder append(JsonNode node, boolean sortArrays, StringBuilder out) {
    if (node.isObject()) {
      Map<String, JsonNode> members = new TreeMap<>();
      node.forEachEntry(members::put);
      int start = out.append('{').length();
      members.forEach(
          (name, value) ->
              append(value, sortArrays, separate(out, start).append(quoted(name)).append(':')));
      return out.append('}');
    }
    if (node.isArray() && sortArrays) {
      return out.append(
          node.valueStream()
              .map(element -> append(element, true, new StringBuilder()))
              .sorted()
              .collect(joining(",", "[", "]")));
    }
    if (node.isArray()) {
      int start = out.append('[').length();
      node.forEach(element -> append(element, false, separate(out, start)));
      return out.append(']');
    }
    if (node.isNumber()) {
      return out.append(node.decimalValue().stripTrailingZeros());
    }
    return out.append(node.isTextual() ? quoted(node.textValue()) : node.asText());
  }

  private static StringBuilder separate(StringBuilder out, int start) {
    return out.length() > start ? out.append(',') : out;
  }

  static String quoted(String text) {
    return TextNode.valueOf(text).toString();
  }
}
