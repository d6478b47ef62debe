/**
 * What a watch has found, kept where other commands can read it, and the requests that go the other
 * way.
 */
@NullMarked
package dev.lockstep.ledger;

import org.jspecify.annotations.NullMarked;
