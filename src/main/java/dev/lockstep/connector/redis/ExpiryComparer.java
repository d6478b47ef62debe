package dev.lockstep.connector.redis;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Reads and compares the times at which keys and fields expire.
 *
 * @param absolute whether both sides tell the time itself; if not, it is worked out from the time
 *     left
 * @param fields for each side, whether a hash's fields can expire there
 */
record ExpiryComparer(Duration tolerance, boolean absolute, PerSide<Boolean> fields) {
  static final long NEVER = -1;
  static final long GONE = -2;

  String command() {
    return absolute ? "PEXPIRETIME" : "PTTL";
  }

  /** In epoch millis, or one of the two constants. */
  long of(RedisCall call) {
    return of(call, call.number());
  }

  long of(RedisCall call, long reply) {
    return absolute || reply < 0 ? reply : call.answeredAt() + reply;
  }

  boolean agree(long one, long other) {
    return (one < 0 || other < 0) ? one == other : Math.abs(one - other) <= tolerance.toMillis();
  }

  /** Null for none. */
  @Nullable String show(long at) {
    return at < 0 ? null : Instant.ofEpochMilli(absolute ? at : at - at % 1000).toString();
  }
}
