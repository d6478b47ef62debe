package dev.lockstep.job.operator;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.load.NewKeyTracker;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.WatchStores;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.load.LoadContext;
import dev.lockstep.watch.load.LoadCycleRunner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Loads new keys as the source's stream shows them. It is to the loaded tables what replication is
 * to a target, and how far it has come is their barrier. It emits the keys that it has repaired.
 */
@SuppressWarnings("NullAway.Init")
public // Flink sets the operator up in open().
final class LoadOperator extends AbstractStreamOperator<TableInput>
    implements OneInputStreamOperator<TableInput, TableInput> {
  private static final long serialVersionUID = 1L;
  private static final int LOADERS = 2;

  private record Table(NewKeyTracker arrivals, LoadCycleRunner follower) {}

  private final WatchSpec spec;
  private transient Map<String, Table> tables;
  private transient Map<String, ConvergerInput.Described> described;
  private transient Set<String> busy;
  private transient BackgroundCalls background;
  private transient @Nullable LoadContext loads;

  public LoadOperator(WatchSpec spec) {
    this.spec = spec;
  }

  @Override
  public void open() {
    Config.Loading loading = requireNonNull(spec.config().loading());
    tables = new HashMap<>();
    described = new HashMap<>();
    busy = new HashSet<>();
    background = new BackgroundCalls(this, "lockstep-load", LOADERS);
    loads = new LoadContext(spec.config(), WatchStores.budget(spec.config()));
    for (TablePair pair : spec.loaded()) {
      tables.put(
          pair.id(),
          new Table(
              new NewKeyTracker(loading.every(), loading.batchRows()),
              new LoadCycleRunner(spec, loads, pair)));
    }
  }

  @Override
  public void processElement(StreamRecord<TableInput> element) {
    String name = element.getValue().table();
    ConvergerInput input = element.getValue().input();
    Table table = requireNonNull(tables.get(name));
    if (input instanceof ConvergerInput.Streamed streamed) {
      table.arrivals().accept(streamed.event());
      return;
    }
    if (input instanceof ConvergerInput.Described next) {
      described.put(name, next);
      return;
    }
    if (input instanceof ConvergerInput.Tick) {
      ConvergerInput.Described last = requireNonNull(described.get(name));
      table.arrivals().define(last.definition(), last.catalog(), last.tellsAll(Side.SOURCE));
    } else {
      table.arrivals().lose();
    }
    output.collect(
        new StreamRecord<>(
            new TableInput(name, new ConvergerInput.Backlog(table.arrivals().backlog()))));
    if (!busy.contains(name)) {
      table
          .arrivals()
          .next(getProcessingTimeService().getCurrentProcessingTime())
          .ifPresent(cycle -> start(name, table, cycle));
    }
  }

  private void start(String name, Table table, NewKeyTracker.Cycle cycle) {
    busy.add(name);
    background.run(
        () -> table.follower().run(cycle),
        outcome -> {
          busy.remove(name);
          if (outcome.failed()) {
            table.arrivals().lose();
          } else {
            table.arrivals().landed();
          }
          if (!outcome.repaired().isEmpty()) {
            output.collect(
                new StreamRecord<>(
                    new TableInput(name, new ConvergerInput.Repaired(outcome.repaired()))));
          }
        });
  }

  @Override
  public void close() throws Exception {
    if (loads != null) {
      background.close();
      loads.close();
    }
    super.close();
  }
}
