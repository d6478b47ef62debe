/** What a diff has finished, kept in a file so that a later run can go on from there. */
@NullMarked
package dev.lockstep.diff.resume;

import org.jspecify.annotations.NullMarked;
