/** The statements that repair a table or store a result. */
@NullMarked
package dev.lockstep.sql.write;

import org.jspecify.annotations.NullMarked;
