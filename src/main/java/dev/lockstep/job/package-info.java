/** The watch job on Flink: its sources, operators and sinks, and the checks that come before it. */
@NullMarked
package dev.lockstep.job;

import org.jspecify.annotations.NullMarked;
