package dev.lockstep.model.result;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has been loaded.
 *
 * @param rows in the ranges that are loaded, as the source had them when they were last looked at
 * @param unfinished the ranges that have failed, or whose jobs are still running
 * @param mark the greatest key that a range holds
 */
public record LoadSummary(
    String table,
    String into,
    long ranges,
    long rows,
    long unfinished,
    @Nullable Map<String, @Nullable String> mark)
    implements OutputRecord {}
