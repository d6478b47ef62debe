/** What counts as the same definition. */
@NullMarked
package dev.lockstep.compare.schema;

import org.jspecify.annotations.NullMarked;
