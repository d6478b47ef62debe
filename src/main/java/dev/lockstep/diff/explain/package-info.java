/** Figures, likely causes and proofs, worked out from the rows that differ. */
@NullMarked
package dev.lockstep.diff.explain;

import org.jspecify.annotations.NullMarked;
