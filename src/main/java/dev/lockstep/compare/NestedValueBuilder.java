package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts arrays and records together again from the JSON that {@link NestedJson} makes of them. */
public final class NestedValueBuilder {
  /** Writes a value from its pieces, which it has already written. */
  public interface Writer {
    /** {@code text} is as it travels, and null for the NULL of any type. */
    String scalar(Type type, @Nullable String text);

    String list(Type type, List<String> elements);

    String record(Type type, List<String> fields);
  }

  private NestedValueBuilder() {}

  /** Writes a value of any type, given as it travels. */
  public static String write(Type type, @Nullable String text, Writer writer) {
    if (text == null || !(type.isList() || type.isRecord())) {
      return writer.scalar(type, text);
    }
    return write(
        type,
        CanonicalJson.read(
            type.kind() == Kind.NESTED ? text : new NestedJson(type, false).of(text)),
        writer);
  }

  private static String write(Type type, JsonNode node, Writer writer) {
    if (node.isNull()) {
      return writer.scalar(type, null);
    }
    requireShape(type, node);
    if (type.isList()) {
      return writer.list(
          type, node.valueStream().map(each -> write(inner(type, each), each, writer)).toList());
    }
    return type.isRecord()
        ? writer.record(
            type,
            type.members().stream()
                .map(member -> write(member.type(), field(node, member), writer))
                .toList())
        : writer.scalar(type, scalar(type, node));
  }

  /** An array with its flag set may have further dimensions. */
  private static Type inner(Type list, JsonNode element) {
    return list.array() && element.isArray() && list.kind() != Kind.JSON ? list : list.element();
  }

  private static JsonNode field(JsonNode record, Type.Member member) {
    return record.has(member.name()) ? record.get(member.name()) : NullNode.getInstance();
  }

  private static void requireShape(Type type, JsonNode node) {
    if (type.isList() ? !node.isArray() : type.isRecord() && !node.isObject()) {
      throw new LockstepException("the value is not of the type " + type.declared());
    }
  }

  static String scalar(Type type, JsonNode node) {
    if (!node.isTextual()) {
      return node.isNumber()
          ? CanonicalText.of(Kind.DECIMAL, node.decimalValue().toString())
          : node.toString();
    }
    return type.kind().isMoment()
        ? node.textValue().replace('T', ' ').replace("+00:00", "+00")
        : node.textValue();
  }

  /** The text in which a value travels: an array in braces, and a record in brackets. */
  static String travelling(Type type, JsonNode node) {
    return travelling(type, node, false);
  }

  /** {@code besideJson} is as in {@link NestedJson}. */
  static String travelling(Type type, JsonNode node, boolean besideJson) {
    // An array with bounds of its own is kept as its text.
    if (type.array() && node.isTextual() && node.textValue().contains("]={")) {
      return node.textValue();
    }
    requireShape(type, node);
    if (type.isList()) {
      return node.valueStream()
          .map(
              each ->
                  each.isNull()
                      ? "NULL"
                      : inner(type, each).isList()
                          ? travelling(type, each, besideJson)
                          : quoted(travelling(type.element(), each, besideJson)))
          .collect(joining(",", "{", "}"));
    }
    if (type.isRecord()) {
      return type.members().stream()
          .map(
              member ->
                  field(node, member).isNull()
                      ? ""
                      : quoted(travelling(member.type(), field(node, member), besideJson)))
          .collect(joining(",", "(", ")"));
    }
    return besideJson && type.kind() == Kind.JSON ? node.toString() : scalar(type, node);
  }

  static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
