package dev.lockstep.testing;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.DiffListener;
import dev.lockstep.diff.DiffRun;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.diff.bisect.Bisector;
import dev.lockstep.diff.bisect.Chunk;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.spi.Stores;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** A whole table's diff by the real engine, and by the plainest means there is. */
public final class Diffs {
  /** Differences as {@code kind key}, sorted, with the rows counted on each side. */
  public record Result(List<String> differences, RowCounts tally) {}

  private Diffs() {}

  public static Result bisected(Bisector bisector) {
    List<String> differences = new ArrayList<>();
    RowCounts tally = RowCounts.NONE;
    Chunk chunk = null;
    do {
      chunk = bisector.chunkFrom(chunk == null ? null : chunk.range().upper());
      tally =
          tally.plus(
              bisector.compare(
                  chunk,
                  difference ->
                      differences.add(
                          EnumSpelling.of(difference.kind()) + " " + difference.key().parts())));
    } while (!chunk.isLast());
    return new Result(differences.stream().sorted().toList(), tally);
  }

  /** For rows whose values are canonical, and whose key is their first so many columns. */
  public static Result naive(List<Row> source, List<Row> target, int keyColumns) {
    List<Row> onlySource = new ArrayList<>(source);
    List<Row> onlyTarget = new ArrayList<>();
    for (Row row : target) {
      if (!onlySource.remove(row)) {
        onlyTarget.add(row);
      }
    }
    List<List<String>> targetKeys =
        new ArrayList<>(
            onlyTarget.stream().map(row -> row.values().subList(0, keyColumns)).toList());
    List<String> differences = new ArrayList<>();
    onlySource.stream()
        .map(row -> row.values().subList(0, keyColumns))
        .forEach(key -> differences.add((targetKeys.remove(key) ? "changed " : "missing ") + key));
    targetKeys.forEach(key -> differences.add("extra " + key));
    return new Result(
        differences.stream().sorted().toList(), new RowCounts(source.size(), target.size()));
  }

  /**
   * A run of {@code diff} in this process. It adds the differences to {@code found}, as {@code kind
   * key}.
   */
  public static DiffSummary whole(
      String source,
      String sourceTable,
      String target,
      String targetTable,
      Fingerprint fingerprint,
      Scope scope,
      List<String> found) {
    DiffListener listener =
        new DiffListener() {
          @Override
          public boolean difference(Comparison comparison, Difference difference) {
            return found.add(EnumSpelling.of(difference.kind()) + " " + difference.key().parts());
          }

          @Override
          public String failed(Throwable failure) {
            return failure instanceof LockstepException
                ? failure.getMessage()
                : ExceptionUtils.getStackTrace(failure);
          }

          @Override
          public void note(String text) {}

          @Override
          public void schema(Finding finding) {}

          @Override
          public void begin(Comparison comparison, Fingerprint used) {}

          @Override
          public void progress(long sourceRows) {}

          @Override
          public void end() {}
        };
    try (Stores stores = Stores.open(Endpoint.parse(source), Endpoint.parse(target), 3)) {
      return new DiffRun(
              stores,
              new DiffRun.Options(
                  fingerprint,
                  BisectSizes.DEFAULT,
                  2,
                  Long.MAX_VALUE,
                  new RowRateLimiter(RowRateLimiter.UNLIMITED, 2),
                  MaxLoad.DEFAULT,
                  DiffRun.Options.MAX_LAG,
                  false),
              listener)
          .compare(List.of(new TableSpec(sourceTable, targetTable, scope)), null);
    }
  }
}
