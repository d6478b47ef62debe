package dev.lockstep.model;

import java.io.Serializable;

/**
 * A table's wish to be swept. A sweep counts only if it bears the current token, which shows that
 * it began after whatever made it necessary.
 *
 * @param token 0 when no sweep is wanted
 * @param routine whether nothing waits for it, so that it should go gently
 */
public record SweepOrder(String table, long token, boolean routine) implements Serializable {}
