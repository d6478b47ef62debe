package dev.lockstep.diff.explain;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.Digests;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.diff.bisect.RowSpillFile;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableInspector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of a table's differences, which wait on disk, and where they lie. */
final class DifferingKeys implements AutoCloseable {
  private static final int MAX_STEPS = 48;
  private static final int DRAWN = 255;

  private final ReportValueFormatter showing;
  private final Comparison comparison;
  private final RowSpillFile spill = new RowSpillFile();
  private final ValueAxis axis;

  /** Some of the missing keys, drawn by their hashes. */
  private final NavigableMap<Long, Key> drawn = new TreeMap<>();

  private long count;
  private long missing;
  private long oneSided;

  DifferingKeys(ReportValueFormatter showing) {
    this.showing = showing;
    this.comparison = showing.comparison();
    this.axis = new ValueAxis(comparison.columns().get(comparison.key().get(0)).parts().get(0));
  }

  void add(Difference difference) {
    Finding.Type kind = difference.kind();
    count++;
    oneSided += kind == Finding.Type.CHANGED ? 0 : 1;
    if (comparison.wholeRowKey()) {
      return;
    }
    Key key = difference.key();
    List<@Nullable String> values = new ArrayList<>(key.parts());
    values.add(kind.name());
    spill.add(new Row(values));
    axis.include(key.parts().get(0));
    if (kind == Finding.Type.MISSING) {
      missing++;
      if (key.parts().stream().allMatch(Objects::nonNull)) {
        drawn.put(Digests.of(key.toString()), key);
        if (drawn.size() > DRAWN) {
          drawn.pollLastEntry();
        }
      }
    }
  }

  private void forEach(BiConsumer<Key, Finding.Type> action) {
    int parts = comparison.key().size();
    spill.forEach(
        row ->
            action.accept(
                new Key(row.values().subList(0, parts)),
                Finding.Type.valueOf(requireNonNull(row.get(parts)))));
  }

  /** The keys of the missing and the extra rows, unless there are more than so many. */
  Optional<List<Key>> oneSided(int most) {
    if (oneSided > most) {
      return Optional.empty();
    }
    Set<Key> keys = new TreeSet<>(ReportValueFormatter.KEYS);
    if (oneSided > 0) {
      forEach(
          (key, kind) -> {
            if (kind != Finding.Type.CHANGED) {
              keys.add(key);
            }
          });
    }
    return Optional.of(List.copyOf(keys));
  }

  /** By the key's first column. It is null if nothing differs, or the keys have no order. */
  TableReport.@Nullable Spread spread(List<TableInspector> source) {
    if (count == 0
        || comparison.wholeRowKey()
        || !comparison.projection(Side.SOURCE).keyFields().stream()
            .allMatch(field -> field.column().isScalar())) {
      return null;
    }
    Stream.of(true, false)
        .flatMap(rising -> source.stream().flatMap(shard -> shard.next(null, rising).stream()))
        .forEach(end -> axis.include(comparison.keyOfParts(end).parts().get(0)));
    int steps = axis.steps(MAX_STEPS);
    long[][] counts = new long[steps][Finding.Type.values().length];
    ValueAxis.Scale scale = axis.scale(steps);
    forEach((key, kind) -> counts[scale.stepOf(key.parts().get(0))][slot(kind)]++);
    return new TableReport.Spread(
        comparison.keyNames().get(0),
        axis.from(),
        axis.to(),
        Stream.of(counts).map(step -> new TableReport.Step(step[0], step[1], step[2])).toList());
  }

  private static int slot(Finding.Type kind) {
    return kind == Finding.Type.MISSING ? 1 : kind == Finding.Type.EXTRA ? 2 : 0;
  }

  /**
   * A run that holds most of the missing rows holds their median. It reaches from the target's last
   * key before that one to its first after.
   */
  Optional<TableReport.Cause> missingRun(Stores stores) {
    boolean sortAlike =
        comparison.projection(Side.SOURCE).keyFields().stream()
            .allMatch(
                field ->
                    field.column().order() != null
                        && field.column().order().equals(field.counterpart().order())
                        && ValueConversion.of(field) == ValueConversion.NONE);
    if (drawn.size() < 2 || !sortAlike || comparison.definition().pair().hasSeveralShards()) {
      return Optional.empty();
    }
    Key median =
        drawn.values().stream()
            .sorted(
                Comparator.comparing((Key key) -> key.parts().get(0), axis)
                    .thenComparing(ReportValueFormatter.KEYS))
            .toList()
            .get(drawn.size() / 2);
    if (!admits(stores, Side.TARGET, median)) {
      return Optional.empty();
    }
    TableInspector target =
        stores.inspectors(Side.TARGET, comparison.projection(Side.TARGET)).get(0);
    Key below = target.next(median, false).map(comparison::keyOfParts).orElse(null);
    Key above = target.next(median, true).map(comparison::keyOfParts).orElse(null);
    if (!admits(stores, Side.SOURCE, below)
        || !admits(stores, Side.SOURCE, above)
        || target.count(below, above) > 0) {
      return Optional.empty();
    }
    TableInspector source =
        stores.inspectors(Side.SOURCE, comparison.projection(Side.SOURCE)).get(0);
    long run = Math.min(missing, source.count(below, above));
    return run < 2 || run * 2 <= missing
        ? Optional.empty()
        : source
            .next(below, true)
            .flatMap(
                first ->
                    source
                        .next(above, false)
                        .map(
                            last ->
                                new TableReport.Cause(
                                    null,
                                    TableReport.Cause.Pattern.MISSING_RUN,
                                    0,
                                    run,
                                    missing,
                                    new TableReport.Example(
                                        showing.key(comparison.keyOfParts(first)),
                                        showing.key(comparison.keyOfParts(last)),
                                        null))));
  }

  private boolean admits(Stores stores, Side side, @Nullable Key bound) {
    return bound == null || stores.reader(side, comparison.projection(side)).admits(bound);
  }

  @Override
  public void close() {
    spill.close();
  }
}
