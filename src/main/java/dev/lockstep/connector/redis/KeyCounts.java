package dev.lockstep.connector.redis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What one side's nodes count in a database. Safe for use by several threads. */
final class KeyCounts {
  /**
   * A database in which no key expires.
   *
   * @param marks one of them changes whenever a key does
   */
  record Count(long keys, List<String> marks) {}

  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final List<String> MARKS =
      List.of(
          "run_id",
          "rdb_changes_since_last_save",
          "rdb_last_save_time",
          "expired_keys",
          "evicted_keys",
          "master_repl_offset");

  private static final Pattern LASTING = Pattern.compile("keys=(\\d+),expires=0(?:,.*)?");

  private final CallPipeline.End end;
  private @Nullable Boolean expiries;
  private long askedAt;

  KeyCounts(CallPipeline.End end) {
    this.end = end;
  }

  /** False if no key had one at some moment of this comparison, at most a second ago. */
  synchronized boolean mayHaveExpiries() {
    if (expiries == null || (!expiries && System.nanoTime() - askedAt > FRESH_NANOS)) {
      askedAt = System.nanoTime();
      expiries = count().isEmpty();
    }
    return expiries;
  }

  /** Empty if a key has an expiry, or a node does not tell. */
  Optional<Count> count() {
    long keys = 0;
    List<String> marks = new ArrayList<>();
    for (NodeAddress node : end.deployment().layout().readers()) {
      RedisCall asked = end.deployment().link(node, end.database()).ask("INFO");
      Map<String, String> info = asked.hasError() ? Map.of() : NodeConnection.fields(asked);
      Matcher counts =
          LASTING.matcher(info.getOrDefault("db" + end.database(), "keys=0,expires=0"));
      if (!info.keySet().containsAll(MARKS) || !counts.matches()) {
        return Optional.empty();
      }
      keys += Long.parseLong(counts.group(1));
      MARKS.forEach(mark -> marks.add(requireNonNull(info.get(mark))));
    }
    return Optional.of(new Count(keys, marks));
  }
}
