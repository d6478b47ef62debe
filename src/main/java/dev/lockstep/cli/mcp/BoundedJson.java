package dev.lockstep.cli.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Cuts an answer down to what fits an agent's context, and says what it has cut. */
final class BoundedJson {
  static final int MAX_TEXT = 2000;
  static final int MAX_CHARS = 40_000;

  private record Part(String path, JsonNode node, int length) {}

  private BoundedJson() {}

  /**
   * Lists lose their ends, so what matters most must come first. The answer's own fields all stay.
   */
  static String write(ObjectNode answer) {
    shortenTexts(answer);
    Map<String, Integer> omitted = new TreeMap<>();
    while (answer.toString().length() > MAX_CHARS) {
      Part longest = longestChild(new Part("", answer, 0));
      // Where one item makes up most of a list, it is that item which must shrink.
      for (Part child = longestChild(longest);
          child.node.isContainerNode() && child.length > longest.length / 2;
          child = longestChild(longest)) {
        longest = child;
      }
      int kept = longest.node.size() / 2;
      omitted.merge(longest.path, longest.node.size() - kept, Integer::sum);
      if (longest.node instanceof ObjectNode fields) {
        fields.retain(fields.propertyStream().limit(kept).map(Map.Entry::getKey).toList());
      } else {
        List<JsonNode> first = longest.node.valueStream().limit(kept).toList();
        ((ArrayNode) longest.node).removeAll().addAll(first);
      }
    }
    omitted.entrySet().stream()
        .limit(20)
        .forEach(cut -> answer.withObjectProperty("omitted").put(cut.getKey(), cut.getValue()));
    return answer.toString();
  }

  private static Part longestChild(Part parent) {
    Stream<Map.Entry<String, JsonNode>> children =
        parent.node.isArray()
            ? IntStream.range(0, parent.node.size())
                .mapToObj(i -> Map.entry(Integer.toString(i), parent.node.get(i)))
            : parent.node.propertyStream();
    return children
        .filter(child -> child.getValue().isContainerNode())
        .map(
            child ->
                new Part(
                    parent.path + "/" + child.getKey(),
                    child.getValue(),
                    child.getValue().toString().length()))
        .max(Comparator.comparingInt(Part::length))
        .orElse(new Part(parent.path, TextNode.valueOf(""), 0));
  }

  private static JsonNode shortenTexts(JsonNode node) {
    if (node instanceof ObjectNode fields) {
      fields.properties().forEach(field -> field.setValue(shortenTexts(field.getValue())));
    } else if (node instanceof ArrayNode items) {
      IntStream.range(0, items.size()).forEach(i -> items.set(i, shortenTexts(items.get(i))));
    }
    return node.asText().length() > MAX_TEXT
        ? TextNode.valueOf(StringUtils.abbreviate(node.asText(), "…", MAX_TEXT))
        : node;
  }
}
