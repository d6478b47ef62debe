/** The protocol for one table: doubts, rounds, findings and the verdict. */
@NullMarked
package dev.lockstep.watch.converge;

import org.jspecify.annotations.NullMarked;
