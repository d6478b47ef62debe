package dev.lockstep.model.result;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row on its way through a pipeline. A row is empty where its values are withheld.
 *
 * @param source null if the side has no such row, as is {@code target}
 * @param records the last of the row's in its topics, oldest first
 * @param explanation the conclusion, as a sentence
 */
public record RowTrace(
    String table,
    Map<String, @Nullable String> key,
    @Nullable Map<String, @Nullable String> source,
    List<TopicRecord> records,
    @Nullable Map<String, @Nullable String> target,
    Parting partsAt,
    String explanation)
    implements OutputRecord {
  /** The hop at which the row stops being what the source has. */
  public enum Parting {
    NOWHERE,
    SOURCE_CONNECTOR,
    SINK,
    UNKNOWN
  }

  /**
   * {@code consumed} is whether the sink has committed it, and {@code row} is null for a delete.
   */
  public record TopicRecord(
      String topic,
      int partition,
      long offset,
      String at,
      String operation,
      boolean consumed,
      @Nullable Map<String, @Nullable String> row)
      implements Serializable {}
}
