package dev.lockstep.model;

import org.jspecify.annotations.Nullable;

/**
 * How far a watch has loaded one table, which is that table's barrier.
 *
 * @param applied every new row that this position of the source covers has been loaded
 * @param obstacle why the loader is held up, if it is
 */
public record LoadProgress(Position applied, @Nullable String obstacle) {}
