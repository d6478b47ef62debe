package dev.lockstep.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All that Lockstep knows of some of an engine's types. Each method gives a copy that knows more.
 *
 * @param names matches the types' names, in any case
 * @param text SQL for the text in which the value {@code $v} travels; null if it has none, and so
 *     cannot be summed
 * @param readsText whether a query selects that text, in place of leaving the value to the driver
 * @param literal SQL for a value, from its text as a string {@code $s}, a number {@code $n} or hex
 *     digits {@code $x}, and the type {@code $t}
 * @param order see {@link Column#order}
 * @param bits of an integer beside its sign, or of a float
 * @param digits those after the point, where the catalog's word is not taken
 */
public record Mapping(
    Pattern names,
    Kind kind,
    @Nullable String text,
    boolean readsText,
    @Nullable String literal,
    @Nullable String order,
    int bits,
    @Nullable Integer digits) {
  /** An order that no other column is known to share. */
  public static final String OWN_ORDER = "own";

  private static final Pattern ARGUMENTS =
      Pattern.compile("[^(]*\\((\\d{1,9})(?:, *(-?\\d{1,9}))?.*");

  /** Numbers and times sort alike everywhere. Any other order must be stated. */
  public static Mapping of(String names, Kind kind) {
    boolean number = kind == Kind.INTEGER || kind == Kind.DECIMAL;
    return new Mapping(
        Pattern.compile("(?is)" + names),
        kind,
        null,
        false,
        number ? "$n" : kind.isString() ? "$s" : null,
        number || kind.isMoment() ? Column.naturalOrder(kind) : null,
        kind == Kind.FLOAT ? Double.SIZE : Type.UNLIMITED,
        null);
  }

  /** The driver reads the value, and this text of it is summed. */
  public Mapping summedAs(String sql) {
    return new Mapping(names, kind, sql, false, literal, order, bits, digits);
  }

  /** This text is both read and summed. */
  public Mapping readAs(String sql) {
    return new Mapping(names, kind, sql, true, literal, order, bits, digits);
  }

  public Mapping writtenAs(String sql) {
    return new Mapping(names, kind, text, readsText, sql, order, bits, digits);
  }

  public Mapping sortedBy(@Nullable String newOrder) {
    return new Mapping(names, kind, text, readsText, literal, newOrder, bits, digits);
  }

  public Mapping ofBits(int count) {
    return new Mapping(names, kind, text, readsText, literal, order, count, digits);
  }

  public Mapping ofDigits(int count) {
    return new Mapping(names, kind, text, readsText, literal, order, bits, count);
  }

  /** Numbers in the type's name count before those that the catalog gives beside it. */
  Type type(DeclaredType declared, String stored) {
    Matcher arguments = ARGUMENTS.matcher(declared.name());
    boolean inName = arguments.matches();
    int size = inName ? Integer.parseInt(arguments.group(1)) : declared.size();
    int scale =
        inName && arguments.group(2) != null
            ? Integer.parseInt(arguments.group(2))
            : declared.digits();
    boolean sized = !declared.name().contains("(") && size != Type.UNLIMITED;
    return switch (kind) {
      case INTEGER -> Type.scalar(declared.name(), stored, kind, Type.UNLIMITED, bits);
      case FLOAT -> Type.scalar(declared.name(), stored, kind, bits, Type.UNLIMITED);
      case DECIMAL -> {
        int fraction = requireNonNullElse(digits, scale);
        boolean bounded = fraction != Type.UNLIMITED;
        yield Type.scalar(
            declared.name()
                + (sized && bounded && digits == null ? "(" + size + ", " + fraction + ")" : ""),
            stored,
            kind,
            fraction,
            bounded ? size : Type.UNLIMITED);
      }
      case TIME, TIMESTAMP, TIMESTAMP_WITH_ZONE ->
          Type.scalar(
              declared.name(),
              stored,
              kind,
              requireNonNullElse(digits, inName ? size : scale),
              Type.UNLIMITED);
      case TEXT, CHAR, BINARY ->
          Type.scalar(
              declared.name() + (sized ? "(" + size + ")" : ""),
              stored,
              kind,
              Type.UNLIMITED,
              size);
      default -> Type.scalar(declared.name(), stored, kind, Type.UNLIMITED, Type.UNLIMITED);
    };
  }
}
