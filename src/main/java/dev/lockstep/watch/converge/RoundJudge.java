package dev.lockstep.watch.converge;

import static java.util.stream.Collectors.toCollection;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.RowDiff;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The last step of a round, for one key. */
final class RoundJudge {
  enum Result {
    PASS,
    MISS,
    /** The round cannot tell, so it counts neither way. */
    VOID
  }

  /** {@code difference} is set for a miss alone. */
  record Judgement(Result result, @Nullable Difference difference) {
    static final Judgement PASS = new Judgement(Result.PASS, null);
    static final Judgement VOID = new Judgement(Result.VOID, null);
  }

  private final Comparison comparison;
  private final Set<Integer> derived;

  RoundJudge(Comparison comparison) {
    this.comparison = comparison;
    this.derived = ChangeDecoder.derivedColumns(comparison);
  }

  /** The target must hold the rows that were read, or a version that was streamed since. */
  Judgement judge(Key key, List<Row> source, List<RowVersion> versions, List<Row> target) {
    List<Difference> differences = new ArrayList<>();
    RowDiff.compare(comparison, key, source, target, differences::add);
    if (mayBeChangingShards(source, versions)) {
      return Judgement.VOID;
    } else if (differences.isEmpty()) {
      return Judgement.PASS;
    }
    Difference closest = differences.get(0);
    // The target's shards are read one after another too.
    boolean mayHaveMoved =
        target.size() != 1
            && comparison.definition().target().madeBy().shards().size() > 1
            && !versions.isEmpty();
    if (target.size() > 1 || source.size() > 1) {
      return mayHaveMoved ? Judgement.VOID : new Judgement(Result.MISS, closest);
    }

    Row copy = target.isEmpty() ? null : target.get(0);
    Row latest = source.isEmpty() ? null : source.get(0);
    Set<Integer> unknown = Set.of();
    boolean possible = false;
    for (RowVersion version : versions) {
      unknown = stillUnknown(version, latest == null ? null : unknown);
      latest = fill(version, latest, unknown, copy);
      Difference candidate = new Difference(key, latest, copy);
      int distance = distance(candidate);
      if (distance == 0 && (copy == null || asRead(unknown, source, copy))) {
        return Judgement.PASS;
      }
      possible |= distance == 0;
      // The nearest version names the wrong columns without those that merely moved on.
      if (distance < distance(closest)) {
        closest = candidate;
      }
    }
    return possible || mayHaveMoved ? Judgement.VOID : new Judgement(Result.MISS, closest);
  }

  /**
   * Whether the key was met in several shards, and no two of them are known to have had it at once.
   * Shards are read one after another, and their streams have no common order.
   */
  private static boolean mayBeChangingShards(List<Row> source, List<RowVersion> versions) {
    Set<String> holding =
        source.stream()
            .flatMap(row -> Stream.ofNullable(row.shard()))
            .collect(toCollection(HashSet::new));
    Set<String> met = new HashSet<>(holding);
    for (RowVersion version : versions) {
      if (version.shard() != null) {
        met.add(version.shard());
        if (version.row() == null) {
          holding.remove(version.shard());
        }
      }
    }
    return met.size() > 1 && holding.size() < 2;
  }

  /** Whether the copy has, in columns that the stream did not show, the values that were read. */
  private boolean asRead(Set<Integer> columns, List<Row> source, Row copy) {
    return columns.isEmpty()
        || (!source.isEmpty()
            && Collections.disjoint(columns, comparison.differingColumns(source.get(0), copy)));
  }

  /** {@code before} is what was unknown of the previous row, or null if there was no row. */
  private static Set<Integer> stillUnknown(RowVersion version, @Nullable Set<Integer> before) {
    Set<Integer> unknown = new HashSet<>(version.unknown());
    version.unchanged().stream()
        .filter(column -> before == null || before.contains(column))
        .forEach(unknown::add);
    return unknown;
  }

  /** The version's whole row. A column that cannot convict the copy takes the copy's value. */
  private @Nullable Row fill(
      RowVersion version, @Nullable Row previous, Set<Integer> unknown, @Nullable Row copy) {
    Row row = version.row();
    if (row == null) {
      return null;
    }
    List<@Nullable String> values = new ArrayList<>(row.values());
    if (previous != null) {
      version.unchanged().forEach(column -> values.set(column, previous.get(column)));
    }
    if (copy != null) {
      Stream.concat(unknown.stream(), derived.stream())
          .forEach(column -> values.set(column, copy.get(column)));
    }
    return new Row(values, row.shard());
  }

  private int distance(Difference difference) {
    Row source = difference.source();
    Row target = difference.target();
    if (source == null || target == null) {
      return source == null && target == null ? 0 : Integer.MAX_VALUE;
    }
    return comparison.differingColumns(source, target).size();
  }
}
