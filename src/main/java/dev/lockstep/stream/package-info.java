/** A server's log of changes, as a connector reads it. */
@NullMarked
package dev.lockstep.stream;

import org.jspecify.annotations.NullMarked;
