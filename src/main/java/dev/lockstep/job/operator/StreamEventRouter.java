package dev.lockstep.job.operator;

import static java.util.Objects.requireNonNull;

import dev.lockstep.job.source.EventBatch;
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
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;

/**
 * Sends a stream's changes to their tables, and its positions to every table, behind the changes. A
 * table that is new hears of no position until the stream carries it, and so is not swept too soon.
 *
 * <p>Many changes of one table go as a run, to be digested by whichever task has its turn.
 */
public final class StreamEventRouter implements FlatMapFunction<EventBatch, TableInput> {
  private static final long serialVersionUID = 1L;

  /** For fewer changes, the detour costs more than it saves. */
  private static final int MIN_RUN = 16;

  private final Side side;
  private final int server;

  /** Their loader reads each change too, so they have no runs. */
  private final Set<String> loaded;

  private final Map<String, List<TableName>> tables = new LinkedHashMap<>();
  private final Map<TableName, List<String>> byTable = new HashMap<>();

  /** A stream may describe a table before that is watched, and does not do so again. */
  private final Map<TableName, StreamEvent.ColumnLayout> layouts = new HashMap<>();

  private boolean started;
  private long runs;

  public StreamEventRouter(Side side, int server, List<TablePair> pairs, Set<String> loaded) {
    this.loaded = loaded;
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
  public void flatMap(EventBatch batch, Collector<TableInput> out) {
    Map<String, List<StreamEvent.Change>> gathered = new LinkedHashMap<>();
    for (StreamEvent event : batch.events()) {
      if (event instanceof StreamEvent.Change change) {
        for (String pair : byTable.getOrDefault(change.table(), List.of())) {
          List<StreamEvent.Change> run =
              gathered.computeIfAbsent(pair, unused -> new ArrayList<>());
          if (!run.isEmpty() && !run.get(0).table().equals(change.table())) {
            send(pair, List.copyOf(run), out);
            run.clear();
          }
          run.add(change);
        }
      } else {
        gathered.forEach((pair, run) -> send(pair, run, out));
        gathered.clear();
        send(event, out);
      }
    }
    gathered.forEach((pair, run) -> send(pair, run, out));
  }

  private void send(String pair, List<StreamEvent.Change> changes, Collector<TableInput> out) {
    StreamEvent.ColumnLayout layout = layouts.get(changes.get(0).table());
    if (changes.size() < MIN_RUN || layout == null || loaded.contains(pair)) {
      changes.forEach(
          change ->
              out.collect(new TableInput(pair, new ConvergerInput.Streamed(side, server, change))));
      return;
    }
    ConvergerInput.RunId id = new ConvergerInput.RunId(side, server, runs++);
    out.collect(new TableInput(pair, id));
    out.collect(new TableInput(pair, new ConvergerInput.ChangeRun(id, layout, changes, null)));
  }

  private void send(StreamEvent event, Collector<TableInput> out) {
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
