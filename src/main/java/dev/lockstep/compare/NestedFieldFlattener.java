package dev.lockstep.compare;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.model.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the JSON of a nested column apart, so that it is the same only where every part is. */
final class NestedFieldFlattener {
  private final List<ColumnPart> parts = new ArrayList<>();
  private final Type type;
  private final boolean multisets;

  NestedFieldFlattener(String column, Type type, boolean multisets) {
    this.type = type;
    this.multisets = multisets;
    describe(column, type);
  }

  List<ColumnPart> parts() {
    return parts;
  }

  private void describe(String name, Type of) {
    if (of.isRecord()) {
      parts.add(new ColumnPart(name, of.declared(), of.kind(), ColumnPart.Form.RECORD));
      of.members().forEach(member -> describe(name + "." + member.name(), member.type()));
    } else {
      ColumnPart.Form list = multisets ? ColumnPart.Form.MULTISET : ColumnPart.Form.ARRAY;
      parts.add(
          new ColumnPart(
              name,
              of.declared().isEmpty() ? of.stored() : of.declared(),
              of.element().kind(),
              of.isList() ? list : ColumnPart.Form.SCALAR));
    }
  }

  /** A value for each part. */
  List<@Nullable String> split(@Nullable String json) {
    List<@Nullable String> values = new ArrayList<>();
    JsonNode tree = json == null ? NullNode.getInstance() : CanonicalJson.read(json);
    split(type, tree, values);
    if (json != null && (tree.isNull() || tree.isMissingNode())) {
      values.set(0, "!" + json);
    }
    return values;
  }

  private void split(Type of, JsonNode node, List<@Nullable String> values) {
    boolean nothing = node.isNull() || node.isMissingNode();
    if (!of.isRecord()) {
      values.add(nothing ? null : leaf(of, node));
      return;
    }
    JsonNode frame = node;
    if (node instanceof ObjectNode fields) {
      ObjectNode names = fields.objectNode().setAll(fields);
      of.members().stream()
          .map(Type.Member::name)
          .filter(names::has)
          .forEach(name -> names.put(name, ""));
      frame = names;
    }
    values.add(nothing ? null : CanonicalJson.of(frame, multisets));
    of.members().forEach(member -> split(member.type(), node.path(member.name()), values));
  }

  /**
   * As the type's values travel. What is not of the type follows a NUL, as does text that begins
   * with one.
   */
  private String leaf(Type of, JsonNode node) {
    String json = CanonicalJson.of(node, multisets);
    if (of.isList()) {
      boolean measurable =
          node.isArray()
              && node.valueStream().allMatch(each -> each.isNull() || fits(of.element(), each));
      return measurable ? NestedValueBuilder.travelling(of, CanonicalJson.read(json)) : '\0' + json;
    }
    return fits(of, node) ? NestedValueBuilder.scalar(of, CanonicalJson.read(json)) : '\0' + json;
  }

  private static boolean fits(Type of, JsonNode node) {
    return switch (of.kind()) {
      case INTEGER, DECIMAL, FLOAT -> node.isNumber() || node.asText().matches("NaN|-?Infinity");
      case BOOLEAN -> node.isBoolean();
      case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
          node.isTextual() && node.textValue().matches("[\\d-]+T[\\d:.]+(\\+00:00)?");
      case JSON, NESTED, COMPOSITE -> false;
      default -> node.isTextual() && !node.textValue().startsWith("\0");
    };
  }
}
