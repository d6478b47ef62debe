/** The values that every other package speaks in. */
@NullMarked
package dev.lockstep.model;

import org.jspecify.annotations.NullMarked;
