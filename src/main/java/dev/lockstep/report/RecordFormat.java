package dev.lockstep.report;

import dev.lockstep.model.result.OutputRecord;
import org.jspecify.annotations.Nullable;

/** The forms of output. */
public enum RecordFormat {
  TEXT,
  JSONL;

  /** The record, without a final line break. {@code name} is the config's, where there is one. */
  public String render(OutputRecord event, @Nullable String name) {
    return this == JSONL ? JsonRecords.write(event, name) : TextRecords.write(event);
  }
}
