/** The database in which a watch keeps its findings, its status and its loads. */
@NullMarked
package dev.lockstep.watch.ledger;

import org.jspecify.annotations.NullMarked;
