package dev.lockstep.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Turns a column's text into that of the kind that it is compared as, where the two differ in more
 * than spelling. Rows are converted once, as they come from a query or a stream.
 */
public enum ValueConversion {
  NONE,
  BITS_TO_NUMBER,
  MONEY_TO_NUMBER,
  /** Beside whole numbers. The {@code real} that is printed as 1.2345679e8 holds 123456792. */
  FLOAT_TO_EXACT,
  BYTES_TO_UUID,
  TEXT_TO_BYTES,
  ARRAY_TO_SET,
  NESTED_TO_JSON;

  private static final Pattern SIXTEEN_BYTES =
      Pattern.compile("\\\\x(.{8})(.{4})(.{4})(.{4})(.{12})");
  private static final Pattern BITS = Pattern.compile("[01]+");

  public static ValueConversion of(Projection.Field field) {
    Type type = KindResolver.effective(field.column().type(), field.counterpart().type());
    Kind as = field.comparedAs();
    boolean arrays =
        type.array() && KindResolver.effective(field.counterpart().type(), type).array();
    if ((as == Kind.JSON || as == Kind.NESTED)
        && (type.kind() == Kind.COMPOSITE || (type.array() && !arrays))) {
      return NESTED_TO_JSON;
    }
    return switch (type.kind()) {
      case BITS ->
          as == Kind.INTEGER || as == Kind.DECIMAL || as == Kind.FLOAT ? BITS_TO_NUMBER : NONE;
      case MONEY -> as == Kind.DECIMAL || as == Kind.FLOAT ? MONEY_TO_NUMBER : NONE;
      case FLOAT -> field.counterpart().type().holdsWholeNumbers() ? FLOAT_TO_EXACT : NONE;
      case BINARY -> as == Kind.UUID ? BYTES_TO_UUID : NONE;
      case TEXT, CHAR ->
          as == Kind.BINARY ? TEXT_TO_BYTES : as == Kind.SET && type.array() ? ARRAY_TO_SET : NONE;
      default -> NONE;
    };
  }

  /** Converts values of this field. */
  public static UnaryOperator<String> ofValues(Projection.Field field) {
    return of(field).step(field);
  }

  /** Converts rows of these fields. */
  public static UnaryOperator<Row> ofRows(List<Projection.Field> fields) {
    Map<Integer, UnaryOperator<String>> steps = new HashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      Projection.Field field = fields.get(i);
      if (of(field) != NONE || field.column().kind() == Kind.UNTYPED) {
        steps.put(i, ofValues(field));
      }
    }
    if (steps.isEmpty()) {
      return row -> row;
    }
    return row -> {
      List<@Nullable String> values = new ArrayList<>(row.values());
      steps.forEach(
          (column, step) -> {
            String value = values.get(column);
            values.set(column, value == null ? null : step.apply(value));
          });
      return new Row(values);
    };
  }

  private UnaryOperator<String> step(Projection.Field field) {
    Type type = KindResolver.effective(field.column().type(), field.counterpart().type());
    UnaryOperator<String> convert =
        switch (this) {
          case NONE -> text -> text;
          case BITS_TO_NUMBER ->
              each(
                  type,
                  text -> BITS.matcher(text).matches() ? new BigInteger(text, 2).toString() : text);
          case MONEY_TO_NUMBER -> each(type, text -> StringUtils.replaceChars(text, "$,", ""));
          case FLOAT_TO_EXACT -> each(type, text -> FloatText.exactIfWhole(text, type.precision()));
          case BYTES_TO_UUID -> each(type, ValueConversion::uuid);
          case TEXT_TO_BYTES ->
              each(
                  type,
                  text ->
                      "\\x"
                          + HexFormat.of()
                              .formatHex(
                                  (type.kind() == Kind.CHAR
                                          ? CanonicalText.of(Kind.CHAR, text)
                                          : text)
                                      .getBytes(UTF_8)));
          case ARRAY_TO_SET -> ValueConversion::labels;
          case NESTED_TO_JSON -> new NestedJson(type, field.counterpart().type().is(Kind.JSON))::of;
        };
    if (field.column().kind() != Kind.UNTYPED) {
      return convert;
    }
    UnaryOperator<String> read = each(type, text -> UntypedFieldParser.read(type.kind(), text));
    return text -> convert.apply(read.apply(text));
  }

  /** Whether {@link #undo} can tell what is stored. */
  public boolean isReversible() {
    return this == NONE || this == FLOAT_TO_EXACT || this == BYTES_TO_UUID || this == TEXT_TO_BYTES;
  }

  /** The stored text of a canonical value. */
  public String undo(String canonical) {
    if (this == TEXT_TO_BYTES) {
      return new String(HexFormat.of().parseHex(canonical, 2, canonical.length()), UTF_8);
    }
    return this == BYTES_TO_UUID && !canonical.startsWith("\\x")
        ? "\\x" + canonical.replace("-", "")
        : canonical;
  }

  private static UnaryOperator<String> each(Type type, UnaryOperator<String> step) {
    return type.array() ? text -> ArrayText.parse(text).render(step) : step;
  }

  private static String uuid(String bytes) {
    Matcher parts = SIXTEEN_BYTES.matcher(bytes);
    return parts.matches() ? parts.replaceFirst("$1-$2-$3-$4-$5") : bytes;
  }

  /** An array that no set could equal stays as it is. */
  private static String labels(String text) {
    ArrayText array = ArrayText.parse(text);
    boolean plain =
        array.isFlat()
            && array.elements().stream().noneMatch(label -> label.isEmpty() || label.contains(","));
    return plain ? String.join(",", array.elements()) : text;
  }
}
