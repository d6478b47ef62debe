/** Loading with a config's databases, ledger and locks, in a watch or by a command. */
@NullMarked
package dev.lockstep.watch.load;

import org.jspecify.annotations.NullMarked;
