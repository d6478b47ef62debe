/** What the stores that speak JDBC share. */
@NullMarked
package dev.lockstep.sql;

import org.jspecify.annotations.NullMarked;
