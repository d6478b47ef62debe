package dev.lockstep.model.spec;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Tables as the user named them.
 *
 * @param source a table, or every table of a schema as {@code schema.*}
 * @param target null for the source's name
 */
public record TableSpec(String source, @Nullable String target, Scope scope)
    implements Serializable {
  public TableSpec with(Scope newScope) {
    return new TableSpec(source, target, newScope);
  }
}
