package dev.lockstep.model.result;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What has become of the keys above {@code lower} and up to {@code upper}.
 *
 * @param lower null for the first range
 * @param gap for a range that differs
 */
public record RangeReport(
    String table,
    State state,
    @Nullable Map<String, @Nullable String> lower,
    Map<String, @Nullable String> upper,
    long rows,
    @Nullable String jobId,
    @Nullable String error,
    @Nullable Gap gap)
    implements OutputRecord {
  public enum State {
    LOADED,
    RUNNING,
    FAILED,
    DIFFERENT,
    REPAIRED
  }

  /** How a range's copy differs from the source. */
  public record Gap(long targetRows, long missing, long extra, long changed)
      implements Serializable {}
}
