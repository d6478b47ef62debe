package dev.lockstep.load;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.TablePair;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that the ledger knows all that is in a table. It does if the table bears the ledger's
 * mark. If it does not, the table is new, or was loaded by migbq or from another ledger; then what
 * is in it counts, and not what anyone's records say.
 */
record TableOwnership(
    LoadedTable table, LoadLog log, LoadJobTracker jobs, @Nullable MigbqProgress migbq) {
  private static final int MAX_RANGES = 100;

  LoadLog.Takeover claim(String newOwner, long batchRows) {
    TablePair pair = table.pair();
    String source = pair.source() + " by (" + String.join(", ", table.whole().keyNames()) + ")";
    String order =
        table.rows().keyFields().stream()
            .map(field -> field.column().order())
            .collect(joining(", "));
    String migbqMark = migbq == null ? null : migbq.mark(pair.source()).orElse(null);
    LoadLog.Takeover known = log.takeover(table.name()).orElse(null);
    if (known != null
        && migbqMark != null
        && known.migbqMark() != null
        && !migbqMark.equals(known.migbqMark())) {
      // Under an owner that the table does not bear, the next run takes it over afresh.
      log.begin(
          table.name(),
          new LoadLog.Takeover(newOwner, source, order, false, migbqMark),
          log.ranges(table.name()));
      throw new LockstepException(
          "migbq is still loading %s. Stop it and run again; then load sync --repair removes any row that both loaded"
              .formatted(pair.source()));
    }
    if (known != null
        && table.warehouse().owner(pair.target()).filter(known.owner()::equals).isPresent()) {
      if (!known.source().equals(source)) {
        throw new LockstepException(
            "%s is loaded from %s, not from %s. Load into another table, or drop that one to start afresh"
                .formatted(table.name(), known.source(), source));
      }
      if (known.order().equals(order) && !isFromABackup(known.owner())) {
        return known;
      }
    }
    jobs.awaitAll(jobs.pending().keySet().stream().map(LoadRange.Order::jobId).toList());
    jobs.awaitAll(migbq == null ? List.of() : migbq.openJobs(pair.source()));
    Comparison byKey = table.byKey();
    Optional<Key> greatest =
        table.reader(Side.TARGET, byKey.projection(Side.TARGET)).last().map(byKey::keyOfParts);
    Optional<Key> bound = greatest.filter(this::boundsTheSource);
    List<LoadRange> adopted =
        greatest
            .flatMap(any -> bound.or(() -> table.keys().lastAbove(null)))
            .map(
                mark ->
                    RangePlanner.cut(
                        table.keys(), new KeyRange(null, mark), 1, batchRows, MAX_RANGES))
            .orElse(List.of());
    LoadLog.Takeover takeover =
        new LoadLog.Takeover(newOwner, source, order, bound.equals(greatest), migbqMark);
    log.begin(table.name(), takeover, jobs.ordered(newOwner, LoadRange.Step.FILL, adopted));
    table.warehouse().setOwner(pair.target(), newOwner);
    return takeover;
  }

  /** Whether there has been a job for a range that the ledger is yet to cut. */
  private boolean isFromABackup(String owner) {
    return jobs.exists(
        owner,
        log.ranges(table.name()).stream().mapToInt(LoadRange::number).max().orElse(0) + 1,
        1);
  }

  /** Whether the copy's greatest key is the greatest by the source's order too. */
  private boolean boundsTheSource(Key greatest) {
    return table.sharedOrder().isPresent()
        && greatest.parts().stream().allMatch(Objects::nonNull)
        && table.reader(Side.SOURCE, table.byKey().projection(Side.SOURCE)).admits(greatest);
  }
}
