package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Side;
import dev.lockstep.report.TextRecords;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * reladiff's rows: the source's after a minus and the target's after a plus, with the key first.
 */
record RowOutput(boolean json, @Nullable String updateColumn) implements DiffOutput {
  @Override
  public void difference(Comparison comparison, Difference difference) {
    List<Integer> order = new ArrayList<>(comparison.keyFirst());
    order
        .subList(comparison.key().size(), order.size())
        .sort(
            Comparator.comparing(
                i -> !comparison.columns().get(i).name().equalsIgnoreCase(updateColumn)));
    for (Side side : Side.values()) {
      if (difference.on(side) != null) {
        String sign = side == Side.SOURCE ? "-" : "+";
        Stream<@Nullable String> values =
            order.stream()
                .map(i -> comparison.columns().get(i).shown(side, difference.value(side, i)));
        System.out.println(
            json
                ? values
                    .map(value -> value == null ? "null" : TextNode.valueOf(value).toString())
                    .collect(joining(", ", "[\"" + sign + "\", [", "]]"))
                : values
                    .map(value -> value == null ? "None" : TextRecords.printable(value))
                    .collect(joining(", ", sign + " ", "")));
      }
    }
  }
}
