/**
 * The abilities that Lockstep needs of a store. A call that fails throws {@code LockstepException},
 * or {@code UnavailableException} where trying again may help.
 */
@NullMarked
package dev.lockstep.spi;

import org.jspecify.annotations.NullMarked;
