/** One run over the definitions and the sequences of two databases. */
@NullMarked
package dev.lockstep.diff.schema;

import org.jspecify.annotations.NullMarked;
