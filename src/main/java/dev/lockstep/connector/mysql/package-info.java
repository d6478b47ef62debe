/** All that is particular to MySQL and MariaDB, their binlog included. */
@NullMarked
package dev.lockstep.connector.mysql;

import org.jspecify.annotations.NullMarked;
