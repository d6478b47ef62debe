/** What the user has asked for: tables, columns, filters and tolerances. */
@NullMarked
package dev.lockstep.model.spec;

import org.jspecify.annotations.NullMarked;
