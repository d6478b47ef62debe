package dev.lockstep.model.result;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a comparison found, explained. It is saved as JSON under the names of its components, so
 * they only grow.
 *
 * @param made in ISO 8601
 * @param oneSided the tables that only one side has
 * @param bytesBilled null unless a side bills its queries
 */
public record DiffReport(
    String made,
    String source,
    String target,
    DiffSummary.Outcome verdict,
    List<TableReport> tables,
    List<String> oneSided,
    List<String> notCompared,
    @Nullable Long bytesBilled,
    List<DiffSummary.Part> parts) {
  public static DiffReport of(
      Instant made, String source, String target, DiffSummary summary, List<TableReport> tables) {
    return new DiffReport(
        made.truncatedTo(ChronoUnit.SECONDS).toString(),
        source,
        target,
        summary.verdict(),
        tables,
        summary.oneSided(),
        summary.notCompared(),
        summary.bytesBilled(),
        summary.parts());
  }

  public long total(ToLongFunction<TableReport.Rows> count) {
    return tables.stream().map(TableReport::rows).mapToLong(count).sum();
  }

  /** The counts alone. */
  public DiffSummary summary() {
    return new DiffSummary(
        tables.stream()
            .map(
                table ->
                    new DiffSummary.Table(
                        table.table(),
                        table.fingerprint(),
                        table.rows().source(),
                        table.rows().target(),
                        table.rows().missing(),
                        table.rows().extra(),
                        table.rows().changed(),
                        table.rows().duplicate(),
                        table.lacking().size()))
            .toList(),
        oneSided,
        notCompared,
        bytesBilled,
        parts);
  }
}
