/** Telling replication lag from drift, for a command that runs once. */
@NullMarked
package dev.lockstep.diff.lag;

import org.jspecify.annotations.NullMarked;
