package dev.lockstep.model;

import dev.lockstep.model.spec.RowSlice;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A table's wish to be swept. A sweep counts only if it bears the current token, which shows that
 * it began after whatever made it necessary.
 *
 * @param token 0 when no sweep is wanted
 * @param routine whether nothing waits for it, so that it should go gently
 * @param slice the only rows to sweep, or null for all
 */
public record SweepOrder(String table, long token, boolean routine, @Nullable RowSlice slice)
    implements Serializable {}
