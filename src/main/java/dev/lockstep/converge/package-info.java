/**
 * Doubts, rounds and verdicts for one table, as a state machine that is told the time and does no
 * I/O. Times are milliseconds since the epoch.
 */
@NullMarked
package dev.lockstep.converge;

import org.jspecify.annotations.NullMarked;
