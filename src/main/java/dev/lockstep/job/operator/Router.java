package dev.lockstep.job.operator;

import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.watch.converge.Addressed;
import dev.lockstep.watch.converge.Input;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;

/**
 * Sends a stream's changes to their tables, and its positions to every table, behind the changes.
 */
public final class Router implements FlatMapFunction<StreamEvent, Addressed> {
  private static final long serialVersionUID = 1L;

  private final Side side;
  private final List<String> all;
  private final Map<TableName, List<String>> byTable;

  public Router(Side side, List<TablePair> pairs) {
    this.side = side;
    this.all = pairs.stream().map(TablePair::id).toList();
    this.byTable =
        pairs.stream()
            .collect(
                Collectors.groupingBy(
                    pair -> pair.on(side), Collectors.mapping(TablePair::id, Collectors.toList())));
  }

  @Override
  public void flatMap(StreamEvent event, Collector<Addressed> out) {
    Input input = new Input.Streamed(side, event);
    for (String table :
        event instanceof StreamEvent.OfTable of
            ? byTable.getOrDefault(of.table(), List.of())
            : all) {
      out.collect(new Addressed(table, input));
    }
  }
}
