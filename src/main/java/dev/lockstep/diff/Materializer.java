package dev.lockstep.diff;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.ResultTable;
import dev.lockstep.spi.Selection;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.TableReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a diff into a table of the source's database, with reladiff's columns. */
public final class Materializer {
  private static final String MARKER = "is_exclusive_a";
  private static final int BATCH = 500;

  /** Ends a scan from inside. */
  private static final class Full extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final Stores stores;
  private final TableName name;
  private final long limit;
  private final List<Difference> rows = new ArrayList<>();
  private boolean cut;

  /** Fails if there is a table of that name that does not hold an earlier result. */
  public Materializer(Stores stores, String written, long limit) {
    TableFinder finder = new TableFinder(Side.SOURCE, stores.source());
    this.stores = stores;
    this.name = finder.newName(written);
    this.limit = limit;
    for (TableName existing : finder.namedLike(name)) {
      if (stores.source().describe(existing).column(MARKER).isEmpty()) {
        throw new LockstepException(
            existing
                + " exists, and is not the result of a diff, so it will not be replaced. Choose"
                + " another name, or drop it");
      }
    }
  }

  public void add(Difference difference) {
    cut |= rows.size() >= limit;
    if (!cut) {
      rows.add(difference);
    }
  }

  /** Adds the rows that are the same on both sides, as far as there is room. */
  public void addEqualRows(Comparison comparison) {
    Map<List<Object>, Integer> differing = new HashMap<>();
    rows.stream()
        .filter(row -> row.source() != null)
        .forEach(
            row ->
                differing.merge(List.of(row.key(), requireNonNull(row.source())), 1, Integer::sum));
    List<Difference> equal = new ArrayList<>();
    try {
      stores
          .source()
          .reader(comparison.projection(Side.SOURCE))
          .scan(
              new Selection.Everything(),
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
    TableReader target = stores.target().reader(comparison.projection(Side.TARGET));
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

  /** Writes the table, and says what it holds. */
  public String write(Comparison comparison) {
    if (Stream.of(Side.values())
        .anyMatch(side -> comparison.definition().on(side).name().equals(name))) {
      throw new LockstepException(
          name + " is being compared, so it will not be replaced. Choose another name");
    }
    List<Integer> order = comparison.keyFirst();
    List<ResultTable.Heading> headings =
        new ArrayList<>(
            List.of(
                new ResultTable.Heading(MARKER, ResultTable.Holds.BOOLEAN),
                new ResultTable.Heading("is_exclusive_b", ResultTable.Holds.BOOLEAN)));
    order.forEach(
        i ->
            headings.add(
                new ResultTable.Heading(
                    "is_diff_" + comparison.columns().get(i).name(), ResultTable.Holds.INTEGER)));
    for (ColumnPair column : order.stream().map(comparison.columns()::get).toList()) {
      headings.add(new ResultTable.Heading(column.name() + "_a", ResultTable.Holds.TEXT));
      headings.add(
          new ResultTable.Heading(column.on(Side.TARGET).name() + "_b", ResultTable.Holds.TEXT));
    }
    ResultTable table = stores.source().create(name, headings);
    batches(rows)
        .forEach(
            batch ->
                table.append(
                    batch.stream().map(row -> flattened(comparison, order, row)).toList()));
    return "wrote %d rows to %s%s"
        .formatted(rows.size(), name, cut ? ", which is all that --table-write-limit allows" : "");
  }

  private static Row flattened(Comparison comparison, List<Integer> order, Difference row) {
    List<@Nullable String> values =
        new ArrayList<>(List.of(flag(row.target() == null), flag(row.source() == null)));
    order.forEach(
        i ->
            values.add(
                flag(
                    !comparison
                        .columns()
                        .get(i)
                        .equal(row.value(Side.SOURCE, i), row.value(Side.TARGET, i)))));
    order.forEach(
        i ->
            Stream.of(Side.values())
                .forEach(
                    side ->
                        values.add(comparison.columns().get(i).shown(side, row.value(side, i)))));
    return new Row(values);
  }

  private static String flag(boolean set) {
    return set ? "1" : "0";
  }

  private static <T> List<List<T>> batches(List<T> all) {
    return IntStream.iterate(0, from -> from < all.size(), from -> from + BATCH)
        .mapToObj(from -> all.subList(from, Math.min(all.size(), from + BATCH)))
        .toList();
  }
}
