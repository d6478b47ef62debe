/** The live page, its JSON and the metrics, all read from a watch's ledger. */
@NullMarked
package dev.lockstep.watch.web;

import org.jspecify.annotations.NullMarked;
