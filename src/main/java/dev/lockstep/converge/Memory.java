package dev.lockstep.converge;

import dev.lockstep.model.Finding;
import dev.lockstep.model.Key;

/**
 * The maps of one table. They hold only keys in doubt and open findings.
 *
 * @param queue the keys in doubt, by {@link Doubt#ordinal}
 */
public record Memory(
    StateMap<Key, Doubt> doubts, StateMap<Long, Key> queue, StateMap<Key, Finding> findings) {}
