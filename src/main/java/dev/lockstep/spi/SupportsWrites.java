package dev.lockstep.spi;

import dev.lockstep.model.TableName;
import java.util.List;

/** A store that can be repaired, and can hold a diff's result. */
public interface SupportsWrites extends SupportsProfiling {
  Workshop workshop();

  /** Makes a table for a diff's result, in place of any of that name. */
  ResultTable create(TableName table, List<ResultTable.Heading> headings);

  @Override
  default Study study() {
    return workshop();
  }
}
