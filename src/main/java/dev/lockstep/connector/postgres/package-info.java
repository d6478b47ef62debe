/** All that is particular to PostgreSQL 14 and newer. */
@NullMarked
package dev.lockstep.connector.postgres;

import org.jspecify.annotations.NullMarked;
