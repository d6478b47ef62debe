/** One comparison of two keyspaces, in rounds. */
@NullMarked
package dev.lockstep.diff.keyspace;

import org.jspecify.annotations.NullMarked;
