package dev.lockstep.job.runtime;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.jspecify.annotations.Nullable;

/**
 * How a watch is to start.
 *
 * @param savepoint where to restore from, or null to go on from where the last run stopped
 * @param parallelism null for that of Flink's settings
 */
public record StartOptions(@Nullable String savepoint, @Nullable Integer parallelism) {
  public static final StartOptions AS_BEFORE = new StartOptions(null, null);

  Configuration settings() {
    Configuration settings = new Configuration();
    if (savepoint != null) {
      // The savepoint stays the user's.
      settings
          .set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint)
          .set(StateRecoveryOptions.RESTORE_MODE, RecoveryClaimMode.NO_CLAIM);
    }
    return parallelism == null
        ? settings
        : settings.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
  }
}
