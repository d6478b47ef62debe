package dev.lockstep.watch.converge;

import dev.lockstep.model.Key;

/** One key's row as a change left it, without its values. */
public record KeyDigests(Key key, RowDigests digests) {}
