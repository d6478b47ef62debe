/**
 * Describes the sides that are made by the user's queries and expressions, or of several shards.
 */
@NullMarked
package dev.lockstep.spi.derived;

import org.jspecify.annotations.NullMarked;
