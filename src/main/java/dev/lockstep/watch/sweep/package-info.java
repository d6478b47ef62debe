/** The database work of sweeps. */
@NullMarked
package dev.lockstep.watch.sweep;

import org.jspecify.annotations.NullMarked;
