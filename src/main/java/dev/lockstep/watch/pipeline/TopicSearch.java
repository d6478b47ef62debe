package dev.lockstep.watch.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.RowTrace;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the last records of one row in a pipeline's topics. It reads backwards from their ends, in
 * ever longer stretches.
 */
record TopicSearch(PipelineTopics topics, Comparison comparison, Key key) {
  static final long MAX_RECORDS = 1_000_000;
  private static final long FIRST_STRETCH = 5000;
  private static final int SHOWN = 5;

  /** {@code whole} is whether there can be no record that was not read. */
  record Result(List<RowTrace.TopicRecord> records, boolean whole) {}

  Result in(Set<String> names, String group) {
    Map<TopicPartition, Long> ends = topics.ends(names);
    Map<TopicPartition, Long> starts = topics.starts(ends.keySet());
    Map<TopicPartition, Long> committed = topics.committed(group, ends.keySet());
    Map<TopicPartition, Long> unread = new HashMap<>(ends);
    List<ConsumerRecord<byte[], byte[]>> found = new ArrayList<>();
    for (long stretch = FIRST_STRETCH, read = 0;
        found.isEmpty() && read < MAX_RECORDS && !unread.equals(starts);
        stretch *= 2) {
      for (Map.Entry<TopicPartition, Long> end : unread.entrySet()) {
        long from =
            Math.max(
                requireNonNull(starts.get(end.getKey())),
                end.getValue() - Math.min(stretch, MAX_RECORDS / unread.size()));
        found.addAll(lastBetween(end.getKey(), from, end.getValue()));
        read += end.getValue() - from;
        end.setValue(from);
      }
    }
    // One key's records lie in one partition, unless partitions have been added.
    boolean onePartition =
        found.stream().map(record -> record.topic() + record.partition()).distinct().count() == 1;
    found.sort(
        Comparator.comparingLong(record -> onePartition ? record.offset() : record.timestamp()));
    return new Result(
        found.stream()
            .skip(Math.max(0, found.size() - SHOWN))
            .map(record -> describe(record, committed))
            .toList(),
        unread.values().stream().allMatch(offset -> offset == 0));
  }

  private Deque<ConsumerRecord<byte[], byte[]>> lastBetween(
      TopicPartition partition, long from, long end) {
    Deque<ConsumerRecord<byte[], byte[]>> last = new ArrayDeque<>();
    if (from < end) {
      topics.read(
          partition,
          from,
          end,
          record -> {
            if (record.key() != null && isOfTheRow(record.key())) {
              last.addLast(record);
            }
            if (last.size() > SHOWN) {
              last.removeFirst();
            }
            return true;
          });
    }
    return last;
  }

  private boolean isOfTheRow(byte[] recordKey) {
    List<Column> columns =
        comparison.key().stream()
            .map(index -> comparison.columns().get(index).on(Side.SOURCE))
            .toList();
    Map<String, @Nullable String> values = DebeziumRecord.key(recordKey, columns);
    if (values.size() < columns.size()) {
      throw new LockstepException(
          "the records' keys cannot be read as (%s). They must hold those columns, with schemas for a decimal, a time or a binary"
              .formatted(String.join(", ", comparison.keyNames())));
    }
    return comparison.keyOfParts(new Row(new ArrayList<>(values.values()))).equals(key);
  }

  private RowTrace.TopicRecord describe(
      ConsumerRecord<byte[], byte[]> record, Map<TopicPartition, Long> committed) {
    DebeziumRecord change =
        DebeziumRecord.read(
            record.value(),
            comparison.columns().stream().map(pair -> pair.on(Side.SOURCE)).toList());
    return new RowTrace.TopicRecord(
        record.topic(),
        record.partition(),
        record.offset(),
        Instant.ofEpochMilli(record.timestamp()).toString(),
        change.operation(),
        record.offset()
            < committed.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L),
        change.row());
  }
}
