package dev.lockstep.job.operator;

import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;

/**
 * Sends a stream's changes to their tables, and its positions to every table, behind the changes.
 */
public final class StreamEventRouter implements FlatMapFunction<StreamEvent, TableInput> {
  private static final long serialVersionUID = 1L;

  private final Side side;
  private final List<String> all;
  private final Map<TableName, List<String>> byTable;

  public StreamEventRouter(Side side, List<TablePair> pairs) {
    this.side = side;
    this.all = pairs.stream().map(TablePair::id).toList();
    this.byTable =
        pairs.stream()
            .collect(
                Collectors.groupingBy(
                    pair -> pair.on(side), Collectors.mapping(TablePair::id, Collectors.toList())));
  }

  @Override
  public void flatMap(StreamEvent event, Collector<TableInput> out) {
    ConvergerInput input = new ConvergerInput.Streamed(side, event);
    for (String table :
        event instanceof StreamEvent.OfTable of
            ? byTable.getOrDefault(of.table(), List.of())
            : all) {
      out.collect(new TableInput(table, input));
    }
  }
}
