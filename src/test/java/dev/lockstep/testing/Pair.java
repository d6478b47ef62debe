package dev.lockstep.testing;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Comparison;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.diff.bisect.Bisector;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table on each of two databases, compared by the real engine in very small leaves. */
public record Pair(
    Scratch source, String sourceTable, Scratch target, String targetTable, Scope scope) {
  private static final BisectSizes SMALL = new BisectSizes(7, 3, 2, 3, 20, 20_000);

  public static Pair of(Scratch source, Scratch target, String... key) {
    return new Pair(source, "t", target, "t", Scope.keyedBy(List.of(key)));
  }

  public <T> T with(BiFunction<Stores, Comparison, T> work) {
    try (Stores stores = source.against(target)) {
      return work.apply(
          stores,
          new Comparison(
              stores.describe(
                  new TablePair(
                      source.table(sourceTable), target.table(targetTable), scope, false))));
    }
  }

  public static TableReader reader(Stores stores, Comparison comparison, Side side) {
    return stores.on(side).reader(comparison.projection(side));
  }

  /** Why the source cannot sum its rows, if so. */
  public Optional<String> cannotSum() {
    return with((stores, comparison) -> reader(stores, comparison, Side.SOURCE).cannotSum());
  }

  public static Bisector bisector(Stores stores, Comparison comparison, Fingerprint fingerprint) {
    return new Bisector(
        comparison,
        reader(stores, comparison, Side.SOURCE),
        reader(stores, comparison, Side.TARGET),
        new BisectOptions(fingerprint, SMALL, 42, BisectOptions.Attempts.ONE, System::nanoTime));
  }

  /** The fingerprint that is used when this one is asked for. */
  public Fingerprint uses(Fingerprint wanted) {
    return with((stores, comparison) -> bisector(stores, comparison, wanted).fingerprint());
  }

  /**
   * The differences, which must be the same under every fingerprint, and must account for every
   * row.
   */
  public List<String> diff() {
    return with(
        (stores, comparison) -> {
          Diffs.Result streamed =
              Diffs.bisected(bisector(stores, comparison, Fingerprint.STREAMED));
          for (Fingerprint other : Arrays.asList(null, Fingerprint.PORTABLE, Fingerprint.JOIN)) {
            Bisector bisector = bisector(stores, comparison, other);
            if (bisector.fingerprint() != Fingerprint.STREAMED
                && (other == null || other == bisector.fingerprint())) {
              assertThat(Diffs.bisected(bisector))
                  .as("%s", bisector.fingerprint())
                  .isEqualTo(streamed);
            }
          }
          assertThat(streamed.tally())
              .isEqualTo(
                  new RowCounts(
                      rows(stores, comparison, Side.SOURCE).size(),
                      rows(stores, comparison, Side.TARGET).size()));
          return streamed.differences();
        });
  }

  public static List<Row> rows(Stores stores, Comparison comparison, Side side) {
    List<Row> rows = new ArrayList<>();
    reader(stores, comparison, side).scan(new RowSelection.Everything(), rows::add);
    return rows;
  }

  /** Of a table keyed by an integer, the ids whose own checksums agree. */
  public List<Integer> sameChecksums(Fingerprint fingerprint, List<Integer> ids) {
    RowSelection rows =
        new RowSelection.Ranges(
            ids.stream()
                .map(id -> new KeyRange(Key.of(id.toString()), Key.of(Integer.toString(id + 1))))
                .toList());
    return with(
        (stores, comparison) -> {
          List<Checksum> sources =
              reader(stores, comparison, Side.SOURCE).checksum(rows, fingerprint, 7);
          List<Checksum> targets =
              reader(stores, comparison, Side.TARGET).checksum(rows, fingerprint, 7);
          return IntStream.range(0, ids.size())
              .filter(i -> sources.get(i).equals(targets.get(i)))
              .mapToObj(ids::get)
              .toList();
        });
  }

  /** The same by the worker's hashes of rows; empty if a side has none. */
  public Optional<List<Integer>> sameWorkerHashes() {
    return with(
        (stores, comparison) -> {
          Map<Side, Map<Long, Integer>> ids = new EnumMap<>(Side.class);
          for (Side side : Side.values()) {
            TableReader reader = reader(stores, comparison, side);
            if (!reader.hashesInWorker()) {
              return Optional.empty();
            }
            ids.put(side, new HashMap<>());
            reader.hashes(
                new RowSelection.Ranges(List.of(KeyRange.ALL)),
                Fingerprint.STREAMED,
                7,
                (hash, key) -> ids.get(side).put(hash, Integer.valueOf(key.get(0))));
          }
          ids.get(Side.SOURCE).keySet().retainAll(ids.get(Side.TARGET).keySet());
          return Optional.of(ids.get(Side.SOURCE).values().stream().sorted().toList());
        });
  }

  /** The other side's keys are asked for too, and may not even be values of this side's type. */
  public void assertEveryRowIsFoundByItsKey() {
    var unused =
        with(
            (stores, comparison) -> {
              Set<Key> keys =
                  Stream.of(Side.values())
                      .flatMap(side -> rows(stores, comparison, side).stream())
                      .map(comparison::keyOf)
                      .collect(toSet());
              for (Side side : Side.values()) {
                List<Row> found = new ArrayList<>();
                reader(stores, comparison, side).lookUp(keys, (row, version) -> found.add(row));
                assertThat(found)
                    .as("on the %s", side)
                    .containsExactlyInAnyOrderElementsOf(rows(stores, comparison, side));
              }
              return keys;
            });
  }
}
