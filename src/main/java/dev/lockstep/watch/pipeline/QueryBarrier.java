package dev.lockstep.watch.pipeline;

import static java.util.stream.Collectors.toMap;

import dev.lockstep.api.Progress;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.SupportsQueries;
import dev.lockstep.spi.replication.SupportsPipelines;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;

/**
 * The position that the user's own query finds on the target. Of several rows, as of one for each
 * lane, the least counts.
 */
record QueryBarrier(String sql, SupportsPipelines source, SupportsQueries target)
    implements PipelineBarrier {
  @Override
  public Map<TableName, Progress> progress(Collection<TablePair> pairs) {
    Progress progress = Progress.of(ask(), false, "position-query");
    return pairs.stream().collect(toMap(TablePair::target, pair -> progress, (one, same) -> one));
  }

  private PipelineProgress ask() {
    try {
      Position applied =
          target.query(sql).stream()
              .map(this::positionIn)
              .min(Comparator.comparingLong(Position::offset))
              .orElse(Position.NONE);
      return source.position().covers(applied)
          ? PipelineProgress.at(applied)
          : PipelineProgress.unknown(
              "position-query gives a position past the end of the source's log. Check that it is"
                  + " this source's");
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException failure) {
      return PipelineProgress.unknown("position-query gives no position: " + failure.getMessage());
    }
  }

  /** A binlog's file and position may be two columns. */
  private Position positionIn(Row row) {
    return row.values().stream().anyMatch(Objects::isNull)
        ? Position.NONE
        : source.parsePosition(String.join(":", row.values()).strip());
  }
}
