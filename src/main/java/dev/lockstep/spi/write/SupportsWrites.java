package dev.lockstep.spi.write;

import dev.lockstep.model.TableName;
import dev.lockstep.spi.Profiler;
import dev.lockstep.spi.SupportsProfiling;
import java.util.List;

/** A store that can be repaired, and can hold a diff's result. */
public interface SupportsWrites extends SupportsProfiling {
  WriteOperations writeOperations();

  /** Makes a table for a diff's result, in place of any of that name. */
  ResultTable create(TableName table, List<ResultTable.Heading> headings);

  @Override
  default Profiler profiler() {
    return writeOperations();
  }
}
