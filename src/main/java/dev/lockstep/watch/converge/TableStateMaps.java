package dev.lockstep.watch.converge;

import dev.lockstep.model.Key;
import dev.lockstep.model.result.Finding;

/**
 * The maps of one table. They hold only keys in doubt and open findings.
 *
 * @param queue the keys in doubt, by {@link Doubt#ordinal}
 */
public record TableStateMaps(
    StateMap<Key, Doubt> doubts, StateMap<Long, Key> queue, StateMap<Key, Finding> findings) {}
