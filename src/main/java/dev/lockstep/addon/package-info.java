/** The libraries that the small archive leaves out, and how they are fetched. */
@NullMarked
package dev.lockstep.addon;

import org.jspecify.annotations.NullMarked;
