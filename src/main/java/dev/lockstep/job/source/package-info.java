/** Flink's sources: the change streams and the sweeps. */
@NullMarked
package dev.lockstep.job.source;

import org.jspecify.annotations.NullMarked;
