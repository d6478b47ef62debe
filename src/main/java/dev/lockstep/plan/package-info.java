/**
 * The checks that every command makes before it compares: is there anything to give a verdict on?
 */
@NullMarked
package dev.lockstep.plan;

import org.jspecify.annotations.NullMarked;
