package dev.lockstep.testing;

import dev.lockstep.bisect.Bisector;
import dev.lockstep.bisect.Chunk;
import dev.lockstep.bisect.Tally;
import dev.lockstep.model.Row;
import dev.lockstep.report.Words;
import java.util.ArrayList;
import java.util.List;

/** A whole table's diff by the real engine, and by the plainest means there is. */
public final class Diffs {
  /** Differences as {@code kind key}, sorted, with the rows counted on each side. */
  public record Result(List<String> differences, Tally tally) {}

  private Diffs() {}

  public static Result bisected(Bisector bisector) {
    List<String> differences = new ArrayList<>();
    Tally tally = Tally.NONE;
    Chunk chunk = null;
    do {
      chunk = bisector.chunkFrom(chunk == null ? null : chunk.range().upper());
      tally =
          tally.plus(
              bisector.compare(
                  chunk,
                  difference ->
                      differences.add(
                          Words.of(difference.kind()) + " " + difference.key().parts())));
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
        differences.stream().sorted().toList(), new Tally(source.size(), target.size()));
  }
}
