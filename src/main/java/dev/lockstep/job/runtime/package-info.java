/** Where a job runs: in this process or on a cluster. */
@NullMarked
package dev.lockstep.job.runtime;

import org.jspecify.annotations.NullMarked;
