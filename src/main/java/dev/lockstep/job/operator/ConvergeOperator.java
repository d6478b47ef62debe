package dev.lockstep.job.operator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.job.runtime.JdbcDriverCleanup;
import dev.lockstep.job.state.CachedState;
import dev.lockstep.job.state.Encoding;
import dev.lockstep.model.Key;
import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.report.TextRecords;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.RoundReader;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.converge.Converger;
import dev.lockstep.watch.converge.ConvergerEffects;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.ConvergerState;
import dev.lockstep.watch.converge.Doubt;
import dev.lockstep.watch.converge.RoundRead;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.converge.TableStateMaps;
import dev.lockstep.watch.inference.HistoryBudget;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.notify.Notification;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Preconditions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a {@link Converger} for each table, over keyed state. Convergers are touched only by the
 * task's thread. Their reads run on a pool, and come back through the task's mailbox.
 */
@SuppressWarnings("NullAway.Init")
public // Flink sets the operator up in open().
final class ConvergeOperator extends AbstractStreamOperator<Notification>
    implements OneInputStreamOperator<TableInput, Notification> {
  private static final Logger TABLES = LoggerFactory.getLogger(Converger.class);
  private static final long serialVersionUID = 1L;
  private static final int READERS = 3;

  /** The entries that a map may keep in memory. */
  private static final int HELD = 8192;

  /** In a backlog, one stream runs thousands of changes ahead. The tables share room for that. */
  private static final int HELD_DOUBTS = 65_536;

  /** What the tables may remember of recent changes: about 130,000 of them. */
  private static final long HISTORY_BYTES = 64 << 20;

  private final WatchSpec spec;
  private transient HistoryBudget history;

  private transient ValueState<ConvergerState> saved;
  private transient MapState<Key, Doubt> doubts;
  private transient MapState<Long, Key> queue;
  private transient MapState<Key, Finding> findings;
  private transient Map<String, Table> tables;
  private transient Set<String> watched;

  /** The tables that have had an input since the last checkpoint. */
  private transient Set<Table> touched;

  private transient BackgroundCalls readers;
  private transient Ledger ledger;
  private transient @Nullable Stores stores;

  public ConvergeOperator(WatchSpec spec) {
    this.spec = spec;
  }

  @Override
  public void open() throws Exception {
    saved = getPartitionedState(new ValueStateDescriptor<>("table", Encoding.SAVED.serializer()));
    doubts =
        getPartitionedState(
            new MapStateDescriptor<>(
                "doubts", Encoding.KEY.serializer(), Encoding.DOUBT.serializer()));
    queue =
        getPartitionedState(
            new MapStateDescriptor<>("queue", LongSerializer.INSTANCE, Encoding.KEY.serializer()));
    findings =
        getPartitionedState(
            new MapStateDescriptor<>(
                "findings", Encoding.KEY.serializer(), Encoding.FINDING.serializer()));
    JdbcDriverCleanup.afterJob(getRuntimeContext());
    tables = new HashMap<>();
    touched = new HashSet<>();
    history = new HistoryBudget(HISTORY_BYTES);
    ledger = spec.openLedger();
    readers = new BackgroundCalls(this, "lockstep-round", READERS);
    stores = spec.openStores(READERS);
    watched = spec.tables(ledger, null).byId().keySet();
    retireOthers();
  }

  /**
   * Its changes go unseen while a table is left out, so nothing may vouch for it if it comes back.
   */
  private void retireOthers() throws IOException {
    List<String> others;
    try (Stream<String> names =
        this.<String>getKeyedStateBackend().getKeys("table", VoidNamespace.INSTANCE)) {
      others = names.filter(name -> !watched.contains(name)).toList();
    }
    for (String name : others) {
      setCurrentKey(name);
      new Table(name, saved.value()).converger.retire();
      Stream.of(saved, doubts, queue, findings).forEach(state -> state.clear());
    }
  }

  @Override
  public void processElement(StreamRecord<TableInput> element) throws IOException {
    String name = element.getValue().table();
    Table table = tables.get(name);
    if (table == null) {
      if (!watched.contains(name)
          && element.getValue().input()
              instanceof ConvergerInput.OfSweep) { // A chunk of its sweep was in the checkpoint.
        return;
      }
      table = new Table(name, requireNonNullElse(saved.value(), ConvergerState.EMPTY));
      tables.put(name, table);
    }
    touched.add(table);
    table.accept(element.getValue().input());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    for (Table table : touched) {
      setCurrentKey(table.name);
      table.store();
    }
    touched.clear();
  }

  @Override
  public void close() throws Exception {
    if (stores != null) {
      readers.close();
      stores.close();
      ledger.close();
    }
    super.close();
  }

  private long now() {
    return getProcessingTimeService().getCurrentProcessingTime();
  }

  private final class Table implements ConvergerEffects {
    private final String name;
    private final List<CachedState<?, ?>> maps;
    private final RunSequencer sequencer = new RunSequencer();
    private final Converger converger;
    private ConvergerState stored;

    /** Metric reporters read it from threads of their own. */
    private volatile TableStatus status;

    private final Counter reads;

    Table(String name, ConvergerState restored) {
      this.name = name;
      this.stored = restored;
      this.status = TableStatus.unknown(name, Reason.STARTING, restored.findings().open());
      this.reads = register(getMetricGroup().addGroup("table", name));
      if (!restored.equals(ConvergerState.EMPTY)) {
        log(
            "restored from a checkpoint, with %d keys in doubt and %d open findings"
                .formatted(restored.doubts().size(), restored.findings().open()));
      }
      int held = Math.max(HELD, HELD_DOUBTS / spec.pairs().size());
      CachedState<Key, Doubt> ownDoubts = new CachedState<>(doubts, restored.doubts().size(), held);
      CachedState<Long, Key> ownQueue = new CachedState<>(queue, restored.doubts().size(), held);
      CachedState<Key, Finding> ownFindings =
          new CachedState<>(findings, restored.findings().open(), HELD);
      this.maps = List.of(ownDoubts, ownQueue, ownFindings);
      this.converger =
          new Converger(
              name,
              spec.rules(name),
              new TableStateMaps(ownDoubts, ownQueue, ownFindings),
              restored,
              ledger.openFindings(name).stream().map(finding -> finding.withTime(null)).toList(),
              history,
              this,
              now());
    }

    /** Returns the counter of the reads that rounds make. */
    private Counter register(MetricGroup group) {
      Map.<String, ToLongFunction<TableStatus>>of(
              "changes", TableStatus::changes,
              "keysInDoubt", TableStatus::inDoubt,
              "keysQueried", TableStatus::queried,
              "openFindings", TableStatus::open,
              "sweptRows", TableStatus::sweptRows,
              "replicationLagSeconds", TableStatus::lagSeconds,
              "sourceStreamLagSeconds", each -> each.gauges().sourceStreamLag(),
              "targetStreamLagSeconds", each -> each.gauges().targetStreamLag())
          .forEach((metric, figure) -> group.gauge(metric, () -> figure.applyAsLong(status)));
      return group.counter("roundReads");
    }

    @Override
    public void log(String change) {
      TABLES.info("{}", TextRecords.printable(name + ": " + change));
    }

    void accept(ConvergerInput input) {
      sequencer.accept(input, next -> converger.accept(next, now()));
    }

    void store() throws IOException {
      Preconditions.checkState(sequencer.isEmpty(), "a checkpoint has overtaken a run of changes");
      maps.forEach(CachedState::flush);
      ConvergerState current = converger.save();
      if (!current.equals(stored)) {
        saved.update(current);
        stored = current;
      }
    }

    @Override
    public void read(RoundRead read) {
      reads.inc();
      RoundReader reader = new RoundReader(requireNonNull(stores));
      readers.run(
          () -> reader.perform(read),
          outcome -> {
            setCurrentKey(name);
            touched.add(this);
            converger.finishRead(read.round(), outcome, now());
          });
    }

    @Override
    public void announce(OutputRecord event) {
      emit(new Notification.Announced(event));
    }

    @Override
    public boolean wasResolved(Finding finding) {
      return ledger.stateOf(finding).equals(Optional.of(Finding.State.RESOLVED));
    }

    @Override
    public void order(SweepOrder order) {
      emit(new Notification.SweepOrdered(order));
    }

    @Override
    public void report(TableStatus latest) {
      status = latest;
      emit(new Notification.Reported(latest));
    }

    private void emit(Notification notice) {
      output.collect(new StreamRecord<>(notice));
    }
  }
}
