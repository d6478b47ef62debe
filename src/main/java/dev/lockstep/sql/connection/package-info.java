/** JDBC connections, and the running of queries on them. */
@NullMarked
package dev.lockstep.sql.connection;

import org.jspecify.annotations.NullMarked;
