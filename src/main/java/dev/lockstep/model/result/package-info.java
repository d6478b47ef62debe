/** What Lockstep reports: findings, statuses, summaries and reports. */
@NullMarked
package dev.lockstep.model.result;

import org.jspecify.annotations.NullMarked;
