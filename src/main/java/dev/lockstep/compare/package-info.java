/** What counts as equal: canonical values, differing precisions, and the comparison of rows. */
@NullMarked
package dev.lockstep.compare;

import org.jspecify.annotations.NullMarked;
