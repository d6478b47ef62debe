/** The queries that cut, hash and read a table. */
@NullMarked
package dev.lockstep.sql.read;

import org.jspecify.annotations.NullMarked;
