package dev.lockstep.report;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.model.result.KeyMismatch;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.TreeMap;

/** The counts of one database's round, in the JSON of redis-full-check's {@code --metric}. */
public final class RedisRoundMetrics {
  private final Map<String, Map<String, Long>> keys = new TreeMap<>();
  private final Map<String, Map<String, Long>> fields = new TreeMap<>();
  private final Duration took;

  public RedisRoundMetrics(Map<String, Long> equalByType, Duration took) {
    this.took = took;
    equalByType.forEach((type, count) -> count(keys, type, "equal", count));
  }

  public void add(KeyMismatch mismatch) {
    count(keys, mismatch.type(), RedisConflict.typeOf(mismatch), 1);
    RedisConflict.of(mismatch).stream()
        .filter(conflict -> conflict.field() != null)
        .forEach(conflict -> count(fields, mismatch.type(), conflict.type(), 1));
  }

  private static void count(
      Map<String, Map<String, Long>> counts, String type, String conflict, long more) {
    counts.computeIfAbsent(type, unused -> new TreeMap<>()).merge(conflict, more, Long::sum);
  }

  public long differingKeys() {
    return conflicts(keys);
  }

  private static long conflicts(Map<String, Map<String, Long>> counts) {
    return counts.values().stream()
        .flatMap(byConflict -> byConflict.entrySet().stream())
        .filter(count -> !count.getKey().equals("equal"))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  /** {@code labels} are the user's ids for the run. */
  public String write(
      Instant now,
      Map<String, String> labels,
      int database,
      int round,
      boolean last,
      long scanned) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("datetime", now.truncatedTo(ChronoUnit.SECONDS).toString())
            .put("timestamp", now.getEpochSecond())
            .put("comparetimes", round);
    new TreeMap<>(labels).forEach(json::put);
    json.put("db", database)
        .put("dbkeys", round == 1 ? scanned : 0)
        .put("process", 100)
        .put("has_finished", true)
        .put("all_finished", last);
    put(json.putObject("key_scan"), scanned);
    json.put("total_conflict", last ? conflicts(keys) + conflicts(fields) : 0)
        .put("total_key_conflict", last ? conflicts(keys) : 0)
        .put("total_field_conflict", last ? conflicts(fields) : 0);
    put(json.putObject("key_stat"), keys);
    put(json.putObject("field_stat"), fields);
    return json.toString();
  }

  private void put(ObjectNode json, Map<String, Map<String, Long>> counts) {
    counts.forEach(
        (type, byConflict) ->
            byConflict.forEach(
                (conflict, count) ->
                    put(json.withObjectProperty(type).putObject(conflict), count)));
  }

  private void put(ObjectNode json, long total) {
    json.put("total", total).put("speed", total * 1000 / Math.max(1, took.toMillis()));
  }
}
