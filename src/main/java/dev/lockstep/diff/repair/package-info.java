/** The statements that make a target match, and their order. */
@NullMarked
package dev.lockstep.diff.repair;

import org.jspecify.annotations.NullMarked;
