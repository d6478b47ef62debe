/** Telling users: the status of the whole watch, Kafka, the terminal and the webhook. */
@NullMarked
package dev.lockstep.watch.notify;

import org.jspecify.annotations.NullMarked;
