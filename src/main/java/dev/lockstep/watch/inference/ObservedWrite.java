package dev.lockstep.watch.inference;

import dev.lockstep.model.Key;

/**
 * One write to a row, as a stream showed it.
 *
 * @param version equal on both sides for equal rows, and not for others
 * @param columns a short digest of each column that the version stands for; none for a delete
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and there are very many.
public record ObservedWrite(Key key, Operation operation, long version, int[] columns) {}
