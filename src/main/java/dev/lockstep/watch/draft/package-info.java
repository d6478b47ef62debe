/** Drafts a config from what two databases hold. */
@NullMarked
package dev.lockstep.watch.draft;

import org.jspecify.annotations.NullMarked;
