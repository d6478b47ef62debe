package dev.lockstep.model;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the values of a table that has no types are read, as decided from each column as a whole. Its
 * fields are a stored format.
 *
 * @param fields for each of the table's columns, SQL over what is stored that gives its usual
 *     spelling
 * @param condition SQL that leaves out the lines which are not rows
 * @param decisions by column, what the user should be told. Those about the whole table are under
 *     the empty name.
 * @param questions by column, why it cannot be compared until the user says more
 * @param emptyQuestion the same for any NULL that meets an empty text, where the two may be stored
 *     alike
 */
public record UntypedReading(
    List<String> fields,
    @Nullable String condition,
    Map<String, String> decisions,
    Map<String, String> questions,
    @Nullable String emptyQuestion)
    implements Serializable {}
