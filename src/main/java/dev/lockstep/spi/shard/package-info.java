/** Makes several servers, or several tables, answer as one. */
@NullMarked
package dev.lockstep.spi.shard;

import org.jspecify.annotations.NullMarked;
