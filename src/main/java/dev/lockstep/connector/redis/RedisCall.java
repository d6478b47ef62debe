package dev.lockstep.connector.redis;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One command and its reply, which is bytes, a number, null or a list of those. It has no future of
 * its own, as a comparison sends millions: its {@link CommandBatch} has.
 */
final class RedisCall {
  private final @Nullable String key;
  private final String[] words;
  private @Nullable CommandBatch batch;
  private @Nullable Object output;
  private @Nullable String error;
  private long answeredAt;

  /** {@code key} decides the node of a cluster. */
  RedisCall(@Nullable String key, String... words) {

    this.key = key;
    this.words = words;
  }

  static RedisCall of(String... words) {
    return new RedisCall(null, words);
  }

  /** A command whose first argument is its key. */
  static RedisCall onKey(String... words) {
    return new RedisCall(words[1], words);
  }

  String key() {
    return requireNonNull(key);
  }

  String name() {
    return words[0];
  }

  /** Makes it ready to be sent, or sent again, and returns its words. */
  String[] join(CommandBatch into) {
    batch = into;
    output = null;
    error = null;
    return words;
  }

  void answer(@Nullable Object value, @Nullable String refusal, long at) {
    output = value;
    error = refusal;
    answeredAt = at;
  }

  /** Null if it was refused. */
  @Nullable Object get() {
    return output;
  }

  boolean hasError() {
    return error != null;
  }

  String error() {
    return requireNonNull(error);
  }

  boolean failed(String code) {
    return error != null && error.startsWith(code);
  }

  @Nullable String bytesOrNull() {
    return (String) reply();
  }

  String bytes() {
    return requireNonNull(bytesOrNull());
  }

  long number() {
    return (Long) requireNonNull(reply());
  }

  List<?> list() {
    return (List<?>) requireNonNull(reply());
  }

  /** In epoch millis. */
  long answeredAt() {
    return answeredAt;
  }

  @Nullable Object reply() {
    if (error != null) {
      throw requireNonNull(batch).refusal(this);
    }
    return output;
  }

  /** Reads a list of names and values in turn. */
  static Map<String, Object> pairs(@Nullable Object reply) {
    List<?> flat = (List<?>) requireNonNull(reply);
    Map<String, Object> pairs = new HashMap<>();
    for (int i = 0; i + 1 < flat.size(); i += 2) {
      pairs.put((String) flat.get(i), flat.get(i + 1));
    }
    return pairs;
  }
}
