package dev.lockstep.cli.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.regex.Pattern;

/** A server's error may quote the value that it failed on, so it is cut at its first quote. */
final class ServerMessages {
  private static final Pattern QUOTING =
      Pattern.compile("(?s)(the (?:source|target) \\([^\"']*)[\"'].*");

  private ServerMessages() {}

  static String withoutValues(String text) {
    return QUOTING.matcher(text).replaceFirst("$1… (the rest is withheld under values: false)");
  }

  /** Changes objects and arrays in place. */
  @CanIgnoreReturnValue
  static JsonNode withoutValues(JsonNode json) {
    if (json instanceof ObjectNode object) {
      object.properties().forEach(field -> field.setValue(withoutValues(field.getValue())));
    } else if (json instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, withoutValues(array.get(i)));
      }
    }
    return json.isTextual() ? TextNode.valueOf(withoutValues(json.asText())) : json;
  }
}
