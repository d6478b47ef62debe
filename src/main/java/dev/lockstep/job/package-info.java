/** The graphs of the Flink jobs. */
@NullMarked
package dev.lockstep.job;

import org.jspecify.annotations.NullMarked;
