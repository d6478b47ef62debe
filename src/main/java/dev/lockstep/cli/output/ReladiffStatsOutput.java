package dev.lockstep.cli.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableInspector;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** reladiff's statistics, over all the tables compared. */
public final class ReladiffStatsOutput implements DiffOutput {
  private static final int SAMPLE_ROWS = 10;

  private final boolean json;
  private final boolean sampled;
  private final Map<String, Long> byColumn = new LinkedHashMap<>();
  private final ArrayNode sample = JsonNodeFactory.instance.arrayNode();
  private final ObjectNode sums = JsonNodeFactory.instance.objectNode();

  public ReladiffStatsOutput(boolean json, boolean sampled) {
    this.json = json;
    this.sampled = sampled;
  }

  @Override
  public void difference(Comparison comparison, Difference difference) {
    for (int i : comparison.keyFirst()) {
      ColumnPair column = comparison.columns().get(i);
      byColumn.merge(
          column.name() + "_a",
          column.equal(difference.value(Side.SOURCE, i), difference.value(Side.TARGET, i))
              ? 0L
              : 1L,
          Long::sum);
    }
    if (sampled && difference.kind() != Finding.Type.CHANGED && sample.size() < SAMPLE_ROWS) {
      ArrayNode row = sample.addArray();
      Stream.of(Side.values())
          .forEach(
              side ->
                  comparison
                      .keyFirst()
                      .forEach(
                          i ->
                              row.add(
                                  comparison
                                      .columns()
                                      .get(i)
                                      .shown(side, difference.value(side, i)))));
    }
  }

  @Override
  public void joined(Stores stores, Comparison comparison) {
    for (Side side : json ? List.of(Side.values()) : List.<Side>of()) {
      List<Projection.Field> numbers =
          IntStream.range(0, comparison.columns().size())
              .filter(i -> comparison.wholeRowKey() || !comparison.key().contains(i))
              .mapToObj(i -> comparison.columns().get(i).field(side))
              .filter(field -> isSummable(field.column()))
              .toList();
      try {
        for (TableInspector table :
            numbers.isEmpty()
                ? List.<TableInspector>of()
                : stores.inspectors(side, comparison.projection(side))) {
          Row row = table.sums(numbers);
          for (int i = 0; i < numbers.size(); i++) {
            add(
                (side == Side.SOURCE ? "table1_sum_" : "table2_sum_")
                    + numbers.get(i).column().name(),
                row.get(i));
          }
        }
      } catch (LockstepException overflow) {
        Console.note(
            "note: the " + side + "'s columns could not be summed: " + overflow.getMessage());
      }
    }
  }

  private static boolean isSummable(Column column) {
    return !column.type().array()
        && Set.of(Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT).contains(column.kind())
        && !column.declared().matches("(?i)bool.*|oid");
  }

  /** JSON has no number for NaN or an infinity, so those are texts. */
  private void add(String name, @Nullable String sum) {
    if (sum != null && sum.matches("(?i).*(nan|inf).*")) {
      sums.put(name, sum);
    } else if (sum != null && !sums.path(name).isTextual()) {
      sums.put(name, new BigDecimal(sum).add(sums.path(name).decimalValue()));
    }
  }

  /** A run that was cut short has no true figures, so it prints none. */
  @Override
  public void summary(DiffSummary summary) {
    long sources = summary.total(DiffSummary.Table::sourceRows);
    long targets = summary.total(DiffSummary.Table::targetRows);
    long missing = summary.total(DiffSummary.Table::missing);
    long extra = summary.total(DiffSummary.Table::extra);
    long changed = summary.total(table -> table.changed() + table.duplicate());
    long unchanged = sources - missing - changed;
    if (!summary.notCompared().isEmpty() || summary.bytesBilled() != null) {
      DiffOutput.super.summary(summary);
    }
    if (summary.isBlank()
        || summary.notCompared().stream().anyMatch(what -> what.startsWith(DiffSummary.THE_REST))) {
      return;
    }
    if (json) {
      ObjectNode all =
          JsonNodeFactory.instance
              .objectNode()
              .put("rows_A", sources)
              .put("rows_B", targets)
              .put("exclusive_A", missing)
              .put("exclusive_B", extra)
              .put("updated", changed)
              .put("unchanged", unchanged)
              .put("total", missing + extra + changed);
      ObjectNode stats =
          all.putObject("stats")
              .put("table1_count", sources)
              .put("table2_count", targets)
              .put("exclusive_count", missing + extra);
      stats.setAll(sums);
      byColumn.forEach(stats.putObject("diff_counts")::put);
      if (sampled) {
        stats.set("exclusive_sample", sample);
      }
      System.out.println(all);
    } else {
      long most = Math.max(sources, targets);
      System.out.printf(
          Locale.ROOT,
          """
          %d rows in table A
          %d rows in table B
          %d rows exclusive to table A (not present in B)
          %d rows exclusive to table B (not present in A)
          %d rows updated
          %d rows unchanged
          %.2f%% difference score
          """,
          sources,
          targets,
          missing,
          extra,
          changed,
          unchanged,
          most == 0 ? 0.0 : 100.0 * (most - unchanged) / most);
    }
  }
}
