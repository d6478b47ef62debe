/** The tables to which a diff writes its result. */
@NullMarked
package dev.lockstep.diff.output;

import org.jspecify.annotations.NullMarked;
