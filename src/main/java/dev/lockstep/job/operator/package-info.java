/** Flink's operators around the protocol. */
@NullMarked
package dev.lockstep.job.operator;

import org.jspecify.annotations.NullMarked;
