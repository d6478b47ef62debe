/**
 * A continuous comparison: its checks, its start, its client and its reset. None of it knows Flink.
 */
@NullMarked
package dev.lockstep.watch;

import org.jspecify.annotations.NullMarked;
