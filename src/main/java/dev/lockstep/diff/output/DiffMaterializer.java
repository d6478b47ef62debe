package dev.lockstep.diff.output;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.write.ResultTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a diff into a table of the source's database, with reladiff's columns. */
public final class DiffMaterializer implements ResultTableWriter {

  private static final int BATCH = 500;

  /** Ends a scan from inside. */
  private static final class Full extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final boolean allRows;
  private final TableName name;
  private final long limit;
  private final List<Difference> rows = new ArrayList<>();
  private boolean cut;

  /** Fails if there is a table of that name that does not hold an earlier result. */
  public DiffMaterializer(Stores stores, String written, long limit, boolean allRows) {
    TableFinder finder = new TableFinder(Side.SOURCE, stores.source());
    this.allRows = allRows;
    this.name = finder.newName(written);
    this.limit = limit;
    for (TableName existing : finder.namedLike(name)) {
      if (stores.source().describe(existing).column(DifferenceRowLayout.MARKER).isEmpty()) {
        throw new LockstepException(
            existing
                + " exists, and is not the result of a diff, so it will not be replaced. Choose"
                + " another name, or drop it");
      }
    }
  }

  @Override
  public void add(Comparison comparison, Difference difference) {
    cut |= rows.size() >= limit;
    if (!cut) {
      rows.add(difference);
    }
  }

  /** Adds the rows that are the same on both sides, as far as there is room. */
  private void addEqualRows(Stores stores, Comparison comparison) {
    Map<List<Object>, Integer> differing = new HashMap<>();
    rows.stream()
        .filter(row -> row.source() != null)
        .forEach(
            row ->
                differing.merge(List.of(row.key(), requireNonNull(row.source())), 1, Integer::sum));
    List<Difference> equal = new ArrayList<>();
    try {
      stores
          .reader(Side.SOURCE, comparison.projection(Side.SOURCE))
          .scan(
              new RowSelection.Everything(),
              row -> {
                Key key = comparison.keyOf(row);
                if (differing.computeIfPresent(
                        List.of(key, row), (unused, copies) -> copies == 0 ? null : copies - 1)
                    == null) {
                  if (rows.size() + equal.size() >= limit) {
                    throw new Full();
                  }
                  equal.add(new Difference(key, row, null));
                }
              });
    } catch (Full full) {
      cut = true;
    }
    TableReader target = stores.reader(Side.TARGET, comparison.projection(Side.TARGET));
    for (List<Difference> batch : batches(equal)) {
      Map<Key, List<Row>> copies = new HashMap<>();
      target.lookUp(
          batch.stream().map(Difference::key).toList(),
          (row, version) ->
              copies.computeIfAbsent(comparison.keyOf(row), unused -> new ArrayList<>()).add(row));
      for (Difference each : batch) {
        Row copy =
            copies.getOrDefault(each.key(), List.of()).stream()
                .filter(row -> comparison.equal(requireNonNull(each.source()), row))
                .findFirst()
                .orElse(null);
        rows.add(new Difference(each.key(), each.source(), copy));
      }
    }
  }

  @Override
  public String write(Stores stores, Comparison comparison) {
    if (Stream.of(Side.values())
        .anyMatch(
            side -> comparison.definition().pair().tablesOn(side, 0).anyMatch(name::equals))) {
      throw new LockstepException(
          name + " is being compared, so it will not be replaced. Choose another name");
    }
    if (allRows) {
      addEqualRows(stores, comparison);
    }
    DifferenceRowLayout flat = new DifferenceRowLayout(comparison);
    ResultTable table = stores.writable(Side.SOURCE).create(name, flat.headings());
    batches(rows).forEach(batch -> table.append(batch.stream().map(flat::of).toList()));
    return "wrote %d rows to %s%s"
        .formatted(rows.size(), name, cut ? ", which is all that --table-write-limit allows" : "");
  }

  private static <T> List<List<T>> batches(List<T> all) {
    return IntStream.iterate(0, from -> from < all.size(), from -> from + BATCH)
        .mapToObj(from -> all.subList(from, Math.min(all.size(), from + BATCH)))
        .toList();
  }
}
