/** Asks a pipeline how far it has come: Kafka Connect, or a query of the user's. */
@NullMarked
package dev.lockstep.watch.pipeline;

import org.jspecify.annotations.NullMarked;
