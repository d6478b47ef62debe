package dev.lockstep.diff.explain;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.DifferenceCollector;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.spi.Stores;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Explains a run, table by table. It must hear of the rows that are within tolerance too. */
public final class DiffExplainer implements DifferenceCollector, AutoCloseable {
  /**
   * What the user wants to know.
   *
   * @param values whether the report may carry column values
   * @param oneDatabase whether a query can reach both tables
   * @param maxPercent past this share of differing rows, columns are not measured
   * @param samples the most rows of each kind to show
   * @param rateLimiter caps the pass that tries a suggested rule
   */
  public record Options(
      boolean values,
      boolean oneDatabase,
      @Nullable String dimension,
      @Nullable String deltaColumn,
      long buckets,
      @Nullable Double maxPercent,
      int samples,
      RowRateLimiter rateLimiter) {}

  private final Stores stores;
  private final Options options;
  private final Map<String, TableExplainer> tables = new HashMap<>();
  private @Nullable TableExplainer current;

  public DiffExplainer(Stores stores, Options options) {
    this.stores = stores;
    this.options = options;
  }

  @Override
  public void begin(Comparison comparison) {
    current = new TableExplainer(stores, comparison, options);
    tables.put(comparison.table(), current);
  }

  @Override
  public void add(Comparison comparison, Difference difference) {
    requireNonNull(tables.get(comparison.table())).add(difference, false);
  }

  @Override
  public void tolerated(Difference difference) {
    requireNonNull(current).add(difference, true);
  }

  /** Asks the stores what the differences alone do not tell. */
  public List<TableReport> finish(DiffSummary summary) {
    return summary.tables().stream()
        .map(
            counts ->
                requireNonNull(tables.get(counts.table()))
                    .finish(counts, summary.isComplete(counts)))
        .toList();
  }

  @Override
  public void close() {
    tables.values().forEach(TableExplainer::close);
  }
}
