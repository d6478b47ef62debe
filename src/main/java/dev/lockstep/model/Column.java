package dev.lockstep.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A column, as its connector describes it.
 *
 * @param order equal in two columns only if they sort alike; null where that cannot be known
 * @param collation of text, where the connector needs it to write a value of the column
 * @param generatedAs the expression of a generated column
 */
public record Column(
    String name,
    Type type,
    boolean nullable,
    @Nullable String order,
    @Nullable String collation,
    @Nullable String generatedAs)
    implements Serializable {
  /** The order of text by its code points. */
  public static final String BY_CODE_POINTS = "bytes UTF8";

  public Kind kind() {
    return type.kind();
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
