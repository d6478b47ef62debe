package dev.lockstep.model.spec;

import dev.lockstep.model.LockstepException;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The rows that count by their age, in milliseconds. Its fields are a stored format.
 *
 * @param column tells when a row was last written
 */
public record AgeLimits(String column, @Nullable Long minMillis, @Nullable Long maxMillis)
    implements Serializable {

  /** A time that is kept without its zone may seem to lie some hours ahead. */
  private static final Duration PLAUSIBLY_AHEAD = Duration.ofDays(1);

  /** Fails unless there is a limit, and the least age is below the greatest. */
  public static AgeLimits of(String column, @Nullable Duration min, @Nullable Duration max) {
    if ((min == null && max == null) || (min != null && max != null && min.compareTo(max) >= 0)) {
      throw new LockstepException(
          "give min-age, max-age or both, of which the first must be the shorter");
    }
    return new AgeLimits(
        column, min == null ? null : min.toMillis(), max == null ? null : max.toMillis());
  }

  public Filter.Window at(Instant now) {
    return new Filter.Window(
        column,
        maxMillis == null ? null : now.toEpochMilli() - maxMillis,
        minMillis == null ? null : now.toEpochMilli() - minMillis,
        now.plus(PLAUSIBLY_AHEAD).toEpochMilli());
  }
}
