package dev.lockstep.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.report.TextRecords;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * reladiff's rows: the source's after a minus and the target's after a plus, with the key first.
 * They are all of one table.
 */
public final class ReladiffRowOutput implements DiffOutput {
  private final boolean json;
  private final @Nullable String updateColumn;
  private final List<Integer> order = new ArrayList<>();

  public ReladiffRowOutput(boolean json, @Nullable String updateColumn) {
    this.json = json;
    this.updateColumn = updateColumn;
  }

  @Override
  public void difference(Comparison comparison, Difference difference) {
    if (order.isEmpty()) {
      order.addAll(comparison.keyFirst());
      order
          .subList(comparison.key().size(), order.size())
          .sort(
              Comparator.comparing(
                  i -> !comparison.columns().get(i).name().equalsIgnoreCase(updateColumn)));
    }
    StringBuilder lines = new StringBuilder();
    for (Side side : Side.values()) {
      for (Row row : difference.rows(side)) {
        String sign = side == Side.SOURCE ? "-" : "+";
        String before = json ? "[\"" + sign + "\", [" : sign + " ";
        for (int column : order) {
          String value = comparison.columns().get(column).shown(side, row.get(column));
          lines.append(before).append(printed(value));
          before = ", ";
        }
        lines.append(json ? "]]\n" : "\n");
      }
    }
    System.out.writeBytes(lines.toString().getBytes(UTF_8));
  }

  private String printed(@Nullable String value) {
    if (value == null) {
      return json ? "null" : "None";
    }
    return json ? TextNode.valueOf(value).toString() : TextRecords.printable(value);
  }
}
