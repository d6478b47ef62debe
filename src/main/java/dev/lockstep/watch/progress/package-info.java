/** The regular look at both databases: positions, barriers and catalogs. */
@NullMarked
package dev.lockstep.watch.progress;

import org.jspecify.annotations.NullMarked;
