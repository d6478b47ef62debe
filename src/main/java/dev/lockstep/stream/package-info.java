/**
 * What a store's change stream offers the job. It is a service of its own, so that a diff loads no
 * Flink.
 */
@NullMarked
package dev.lockstep.stream;

import org.jspecify.annotations.NullMarked;
