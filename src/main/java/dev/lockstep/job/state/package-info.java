/** The forms in which Flink moves and stores values. */
@NullMarked
package dev.lockstep.job.state;

import org.jspecify.annotations.NullMarked;
