package dev.lockstep.diff.output;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.diff.bisect.RowSpillFile;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.spi.write.WriteOperations;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.lang3.mutable.MutableLong;
import org.jspecify.annotations.Nullable;

/** A table that is written once the run has ended. Until then its rows wait on disk. */
public abstract sealed class OutputTable implements ResultTableWriter {
  private final OutputDestination destination;
  private final RowSpillFile waiting = new RowSpillFile();
  private long count;

  private OutputTable(OutputDestination destination) {
    this.destination = destination;
  }

  /** One row for each difference, with both sides' values. */
  public static OutputTable ofDifferences(
      OutputDestination destination, boolean onlyDifferingColumns) {
    return new Flat(destination, onlyDifferingColumns);
  }

  /** One side's rows, whole, whose keys have a difference. */
  public static OutputTable ofRows(OutputDestination destination) {
    return new Copy(destination);
  }

  final OutputDestination destination() {
    return destination;
  }

  final void keep(Row row) {
    waiting.add(row);
    count++;
  }

  /**
   * Hands the rows over in batches of at most so many rows and about so many bytes, and says how
   * many there were.
   */
  final String drain(int maxRows, long maxBytes, String noun, Consumer<List<Row>> batches) {
    List<Row> batch = new ArrayList<>();
    MutableLong bytes = new MutableLong();
    waiting.forEach(
        row -> {
          batch.add(row);
          if (bytes.addAndGet(row.weight()) >= maxBytes || batch.size() == maxRows) {
            batches.accept(batch);
            batch.clear();
            bytes.setValue(0);
          }
        });
    if (!batch.isEmpty()) {
      batches.accept(batch);
    }
    return String.format(
        Locale.ROOT,
        "wrote %s on the %s, with %,d %s%s",
        destination.name(),
        destination.side(),
        count,
        noun,
        count == 1 ? "" : "s");
  }

  @Override
  public final void close() {
    waiting.close();
  }

  private static final class Flat extends OutputTable {
    /** In BigQuery each batch is a load job, of which a table may have 1,500 a day. */
    private static final long BATCH_BYTES = 32 << 20;

    private final boolean onlyDifferingColumns;
    private final BitSet differing = new BitSet();
    private @Nullable DifferenceRowLayout flat;

    Flat(OutputDestination destination, boolean onlyDifferingColumns) {
      super(destination);
      this.onlyDifferingColumns = onlyDifferingColumns;
    }

    @Override
    public void begin(Comparison comparison) {
      flat = new DifferenceRowLayout(comparison);
    }

    @Override
    public void add(Comparison comparison, Difference difference) {
      keep(requireNonNull(flat).of(difference));
      if (onlyDifferingColumns && difference.source() != null && difference.target() != null) {
        comparison
            .differingColumns(difference.source(), difference.target())
            .forEach(differing::set);
      }
    }

    @Override
    public String write(Stores stores, Comparison comparison) {
      List<Integer> kept =
          requireNonNull(flat)
              .placesOf(
                  column ->
                      !onlyDifferingColumns
                          || differing.get(column)
                          || comparison.key().contains(column));
      ResultTable table =
          stores
              .writable(destination().side())
              .create(destination().name(), kept.stream().map(flat.headings()::get).toList());
      destination().expire(stores);
      return drain(
          Integer.MAX_VALUE,
          BATCH_BYTES,
          "difference",
          rows ->
              table.append(
                  rows.stream()
                      .map(row -> new Row(kept.stream().<@Nullable String>map(row::get).toList()))
                      .toList()));
    }
  }

  private static final class Copy extends OutputTable {
    private static final int BATCH_KEYS = 10_000;

    /** A query in BigQuery may have a million characters. */
    private static final long BATCH_BYTES = 400_000;

    private final Map<Thread, Key> latest = new HashMap<>();

    Copy(OutputDestination destination) {
      super(destination);
    }

    @Override
    public void begin(Comparison comparison) {
      if (comparison.projection(destination().side()).table().derivation() != null) {
        throw new LockstepException(
            "--write-diffs copies a table's rows as they are stored, and these are made by SQL or"
                + " of shards. Use --output-table");
      }
      boolean findable =
          !comparison.wholeRowKey()
              && comparison.projection(destination().side()).keyFields().stream()
                  .allMatch(
                      field ->
                          field.column().isScalar()
                              && field.counterpart().isScalar()
                              && ValueConversion.of(field).isReversible());
      if (!findable) {
        throw new LockstepException(
            "--write-diffs needs a key of numbers, text, UUIDs, bytes or times. Name one with -k,"
                + " or use --output-table");
      }
    }

    @Override
    public void add(Comparison comparison, Difference difference) {
      if (difference.on(destination().side()) != null
          && !difference.key().equals(latest.put(Thread.currentThread(), difference.key()))) {
        keep(new Row(difference.key().parts()));
      }
    }

    @Override
    public String write(Stores stores, Comparison comparison) {
      Projection rows = comparison.projection(destination().side());
      WriteOperations writeOperations = stores.writable(destination().side()).writeOperations();
      writeOperations.createLike(destination().name(), rows.table().name());
      destination().expire(stores);
      return drain(
          BATCH_KEYS,
          BATCH_BYTES,
          "differing key",
          keys ->
              writeOperations.copy(
                  rows,
                  keys.stream().map(key -> new Key(key.values())).toList(),
                  destination().name()));
    }
  }
}
