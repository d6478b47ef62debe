package dev.lockstep.job.source;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.StreamEvent;
import dev.lockstep.stream.ChangeEventBatcher;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.StreamPlan;
import io.debezium.pipeline.DataChangeEvent;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.connectors.base.config.SourceConfig;
import org.apache.flink.cdc.connectors.base.dialect.DataSourceDialect;
import org.apache.flink.cdc.connectors.base.source.assigner.splitter.ChunkSplitter;
import org.apache.flink.cdc.connectors.base.source.assigner.state.ChunkSplitterState;
import org.apache.flink.cdc.connectors.base.source.meta.offset.Offset;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.reader.external.FetchTask;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gives Flink CDC a {@link ChangeLog} as its fetch task. It knows no tables, as it takes no
 * snapshot.
 */
final class CdcDialect implements DataSourceDialect<SourceConfig> {
  private static final long serialVersionUID = 1L;

  /** The value of a record that this dialect made. */
  record Batch(List<StreamEvent> events, ChangeLog.Cursor cursor) {
    static Batch of(SourceRecord record) {
      return (Batch) record.value();
    }
  }

  private final ChangeLog log;
  private final SerializableSupplier<StreamPlan> plan;

  /** Set by the fetcher's thread, and read by the task's. */
  private transient volatile ChangeLog.@Nullable Reader reader;

  CdcDialect(ChangeLog log, SerializableSupplier<StreamPlan> plan) {
    this.plan = plan;
    this.log = log;
  }

  @Override
  public FetchTask<SourceSplitBase> createFetchTask(SourceSplitBase split) {
    return new Task(split);
  }

  @Override
  public FetchTask.Context createFetchTaskContext(SourceConfig config) {
    return new CdcQueue(this, config);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint, @Nullable Offset offset) {
    ChangeLog.Reader current = reader;
    if (current != null && offset != null) {
      current.confirm(CdcOffset.cursor(offset));
    }
  }

  @Override
  public String getName() {
    return "Lockstep";
  }

  @Override
  public List<TableId> discoverDataCollections(SourceConfig config) {
    return List.of();
  }

  @Override
  public Map<TableId, TableChanges.TableChange> discoverDataCollectionSchemas(SourceConfig config) {
    return new HashMap<>();
  }

  @Override
  public boolean isDataCollectionIdCaseSensitive(SourceConfig config) {
    return true;
  }

  @Override
  public boolean isIncludeDataCollection(SourceConfig config, TableId table) {
    return true;
  }

  @Override
  public Offset displayCurrentOffset(SourceConfig config) {
    throw CdcQueue.noSnapshot();
  }

  @Override
  @SuppressWarnings("deprecation") // The interface still asks for it.
  public ChunkSplitter createChunkSplitter(SourceConfig config) {
    throw CdcQueue.noSnapshot();
  }

  @Override
  public ChunkSplitter createChunkSplitter(SourceConfig config, ChunkSplitterState state) {
    throw CdcQueue.noSnapshot();
  }

  private final class Task implements FetchTask<SourceSplitBase> {
    private final SourceSplitBase split;
    private final ChangeEventBatcher batcher;
    private @Nullable Context context;

    Task(SourceSplitBase split) {
      ChangeLog.Reader opened = log.open();
      this.split = split;
      this.batcher =
          new ChangeEventBatcher(
              opened,
              CdcOffset.cursor(split.asStreamSplit().getStartingOffset()),
              plan.get(),
              this::offer);
      reader = opened;
    }

    private boolean offer(List<StreamEvent> events, ChangeLog.Cursor cursor)
        throws InterruptedException {
      var queue = requireNonNull(context).getQueue();
      if (queue.remainingCapacity() == 0) {
        return false;
      }
      queue.enqueue(
          new DataChangeEvent(
              new SourceRecord(Map.of(), Map.of(), getName(), null, new Batch(events, cursor))));
      return true;
    }

    @Override
    public void execute(Context given) throws InterruptedException {
      context = given;
      try {
        batcher.run();
      } catch (Error fatal) {
        // The fetcher passes on only exceptions, and a stream must not fall silent.
        throw new IllegalStateException(fatal);
      }
    }

    @Override
    public boolean isRunning() {
      return !batcher.isClosed();
    }

    @Override
    public SourceSplitBase getSplit() {
      return split;
    }

    @Override
    public void close() {
      batcher.close();
    }
  }
}
