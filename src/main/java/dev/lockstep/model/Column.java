package dev.lockstep.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A column, as its connector describes it.
 *
 * @param declared the type as the user knows it
 * @param storeType the connector's name for the underlying type
 * @param kind of the values, or of the elements of an array
 * @param precision fractional digits of a decimal or a time, bits of a float, or {@link #UNLIMITED}
 * @param order equal in two columns only if they sort alike; null where that cannot be known
 * @param generatedAs the expression of a generated column
 */
public record Column(
    String name,
    String declared,
    String storeType,
    Kind kind,
    boolean array,
    int precision,
    boolean nullable,
    @Nullable String order,
    @Nullable String generatedAs)
    implements Serializable {
  public static final int UNLIMITED = Integer.MAX_VALUE;
}
