/** What a store offers to a watch: its change stream, its barrier and its heartbeat. */
@NullMarked
package dev.lockstep.spi.replication;

import org.jspecify.annotations.NullMarked;
