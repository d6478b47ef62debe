package dev.lockstep.model;

import java.io.Serializable;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A column, as its connector describes it.
 *
 * @param order equal in two columns only if they sort alike; null where that cannot be known
 * @param collation of text, where the connector needs it to write a value of the column
 * @param generatedAs the expression of a generated column
 * @param readAs SQL that is read in place of the column, in which its table is called {@code
 *     source}
 * @param emptyIsNull whether it stores an empty value as NULL
 */
public record Column(
    String name,
    Type type,
    boolean nullable,
    @Nullable String order,
    @Nullable String collation,
    @Nullable String generatedAs,
    @Nullable String readAs,
    boolean emptyIsNull)
    implements Serializable {
  public Column(
      String name,
      Type type,
      boolean nullable,
      @Nullable String order,
      @Nullable String collation,
      @Nullable String generatedAs) {
    this(name, type, nullable, order, collation, generatedAs, null, false);
  }

  /** This column, read as some SQL of another type. */
  public Column readAs(Type newType, String sql) {
    return new Column(name, newType, true, null, null, null, sql, false);
  }

  /** A column of a query's result, of which only the type is known. */
  public static Column ofResult(String name, Type type, @Nullable String collation) {
    return new Column(name, type, true, null, collation, null);
  }

  /** These values under another name, in a column that no table stores. */
  public Column named(String newName) {
    return new Column(newName, type, nullable, order, collation, null, readAs, emptyIsNull);
  }

  /** The order of text by its code points. */
  public static final String BY_CODE_POINTS = "bytes UTF8";

  public Kind kind() {
    return type.kind();
  }

  /** Whether every engine can sort and group by it. */
  public boolean isScalar() {
    return !type.array() && (kind().isPlain() || kind().isString() || kind() == Kind.UNTYPED);
  }

  public boolean sortsNaturally() {
    return order != null && order.equals(naturalOrder(kind()));
  }

  public String declared() {
    return type.declared();
  }

  /** The {@code order} of the kinds that have a natural one, which every engine shares. */
  public static @Nullable String naturalOrder(Kind kind) {
    return switch (kind) {
      case INTEGER, DECIMAL -> "number";
      case BOOLEAN, BINARY, UUID, DATE, TIME, TIMESTAMP, TIMESTAMP_WITH_ZONE -> kind.name();
      default -> null;
    };
  }
}
