/** The bisection diff: cutting a table into chunks, and the step that compares one. */
@NullMarked
package dev.lockstep.bisect;

import org.jspecify.annotations.NullMarked;
