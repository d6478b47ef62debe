/** Records as users see them: as text, and as JSON. */
@NullMarked
package dev.lockstep.report;

import org.jspecify.annotations.NullMarked;
