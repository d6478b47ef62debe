package dev.lockstep.job.operator;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;

/**
 * Sends a stream's changes to their tables, and its positions to every table, behind the changes. A
 * table that is new hears of no position until the stream carries it, and so is not swept too soon.
 */
public final class StreamEventRouter implements FlatMapFunction<StreamEvent, TableInput> {
  private static final long serialVersionUID = 1L;

  private final Side side;
  private final int server;
  private final Map<String, List<TableName>> tables = new LinkedHashMap<>();
  private final Map<TableName, List<String>> byTable = new HashMap<>();

  /** A stream may describe a table before that is watched, and does not do so again. */
  private final Map<TableName, StreamEvent> layouts = new HashMap<>();

  private boolean started;

  public StreamEventRouter(Side side, int server, List<TablePair> pairs) {
    this.side = side;
    this.server = server;
    pairs.forEach(this::route);
  }

  private void route(TablePair pair) {
    List<TableName> own = pair.streamedOn(side, server);
    Stream.ofNullable(tables.put(pair.id(), own))
        .flatMap(List::stream)
        .forEach(former -> requireNonNull(byTable.get(former)).remove(pair.id()));
    own.forEach(
        table -> byTable.computeIfAbsent(table, unused -> new ArrayList<>()).add(pair.id()));
  }

  @Override
  public void flatMap(StreamEvent event, Collector<TableInput> out) {
    if (event instanceof StreamEvent.Following following) {
      following.pairs().forEach(pair -> adopt(pair, out));
      started = true;
      return;
    } else if (event instanceof StreamEvent.ColumnLayout layout) {
      layouts.put(layout.table(), layout);
    }
    ConvergerInput input = new ConvergerInput.Streamed(side, server, event);
    for (String table :
        event instanceof StreamEvent.OfTable of
            ? byTable.getOrDefault(of.table(), List.of())
            : event instanceof StreamEvent.OfPair of ? List.of(of.pair()) : tables.keySet()) {
      out.collect(new TableInput(table, input));
    }
  }

  private void adopt(TablePair pair, Collector<TableInput> out) {
    List<TableName> former = tables.get(pair.id());
    List<TableName> own = pair.streamedOn(side, server);
    if (!own.equals(former)) {
      route(pair);
      Stream.concat(
              Stream.of(new StreamEvent.Gap()).filter(gap -> started && former != null),
              own.stream().flatMap(table -> Stream.ofNullable(layouts.get(table))))
          .forEach(
              event ->
                  out.collect(
                      new TableInput(pair.id(), new ConvergerInput.Streamed(side, server, event))));
    }
  }
}
