package dev.lockstep.model;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tables as the user named them.
 *
 * @param source a table, or every table of a schema as {@code schema.*}
 * @param target null for the source's name
 * @param key empty to take the table's own
 */
public record TableSpec(
    String source, @Nullable String target, List<String> key, List<String> ignore)
    implements Serializable {}
