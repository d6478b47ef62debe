/** What makes a table behave, beside its columns: indexes, constraints, sequences and the like. */
@NullMarked
package dev.lockstep.model.schema;

import org.jspecify.annotations.NullMarked;
