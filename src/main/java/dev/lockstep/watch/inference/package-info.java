/** Infers from a table's two change streams how far its pipeline has come. */
@NullMarked
package dev.lockstep.watch.inference;

import org.jspecify.annotations.NullMarked;
