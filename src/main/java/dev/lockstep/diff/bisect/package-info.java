/** The bisection: cutting a table into chunks, and comparing one. */
@NullMarked
package dev.lockstep.diff.bisect;

import org.jspecify.annotations.NullMarked;
