package dev.lockstep.connector.postgres;

import dev.lockstep.model.StreamEvent;
import io.debezium.connector.base.ChangeEventQueue;
import io.debezium.pipeline.DataChangeEvent;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges;
import io.debezium.util.LoggingContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.connectors.base.config.JdbcSourceConfig;
import org.apache.flink.cdc.connectors.base.source.meta.offset.Offset;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.reader.external.FetchTask;
import org.apache.flink.cdc.connectors.base.source.reader.external.JdbcSourceFetchTaskContext;
import org.apache.flink.cdc.connectors.postgres.source.PostgresDialect;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.fetch.PostgresSourceFetchTaskContext;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Puts {@link SlotReader} in the place of Debezium's streaming task, which cannot be made exact
 * from outside. That task lets the driver confirm positions that are not checkpointed, reads names
 * as Latin-1, so that changes to a table with an accent vanish, and converts values with loss.
 */
final class CdcDialect extends PostgresDialect {
  private static final long serialVersionUID = 1L;

  private record Batch(List<StreamEvent> events) {}

  private final Server server;
  private final String watch;

  /** Set by the fetcher's thread, and read by the task's. */
  private transient volatile @Nullable SlotReader reader;

  CdcDialect(PostgresSourceConfig config, Server server, String watch) {
    super(config);
    this.server = server;
    this.watch = watch;
  }

  /** The events of a record that this dialect made. */
  static List<StreamEvent> events(SourceRecord record) {
    return ((Batch) record.value()).events();
  }

  /** The stream describes each table before its first change. */
  @Override
  public Map<TableId, TableChanges.TableChange> discoverDataCollectionSchemas(
      JdbcSourceConfig config) {
    return new HashMap<>();
  }

  @Override
  public JdbcSourceFetchTaskContext createFetchTaskContext(JdbcSourceConfig config) {
    return new QueueContext(config, this);
  }

  @Override
  public FetchTask<SourceSplitBase> createFetchTask(SourceSplitBase split) {
    return new Task(split);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint, @Nullable Offset offset) {
    SlotReader current = reader;
    if (current != null && offset != null) {
      current.confirm(lsn(offset));
    }
  }

  private static long lsn(Offset offset) {
    return ((PostgresOffset) offset).getLsn().asLong();
  }

  private final class Task implements FetchTask<SourceSplitBase> {
    private final SourceSplitBase split;
    private final SlotReader slot;

    Task(SourceSplitBase split) {
      this.split = split;
      this.slot = new SlotReader(server, watch, lsn(split.asStreamSplit().getStartingOffset()));
      reader = slot;
    }

    @Override
    public void execute(Context context) throws InterruptedException {
      ChangeEventQueue<DataChangeEvent> queue = context.getQueue();
      try {
        slot.run(
            (events, resumeAt) -> {
              if (queue.remainingCapacity() == 0) {
                return false;
              }
              queue.enqueue(
                  new DataChangeEvent(
                      new SourceRecord(
                          Map.of(), Map.of("lsn", resumeAt), watch, null, new Batch(events))));
              return true;
            });
      } catch (Error fatal) {
        // The fetcher passes on only exceptions, and a stream must not fall silent.
        throw new IllegalStateException(fatal);
      }
    }

    @Override
    public boolean isRunning() {
      return !slot.isStopped();
    }

    @Override
    public SourceSplitBase getSplit() {
      return split;
    }

    @Override
    public void close() {
      slot.stop();
    }
  }

  /** The stock context without Debezium's connections: only the queue to the fetcher. */
  private static final class QueueContext extends PostgresSourceFetchTaskContext {
    private final ChangeEventQueue<DataChangeEvent> batches =
        new ChangeEventQueue.Builder<DataChangeEvent>()
            .pollInterval(Duration.ofMillis(200))
            .maxBatchSize(1)
            .maxQueueSize(16)
            .loggingContextSupplier(
                () -> LoggingContext.forConnector("Postgres", "lockstep", "stream"))
            .build();

    QueueContext(JdbcSourceConfig config, PostgresDialect dialect) {
      super(config, dialect);
    }

    @Override
    public void configure(SourceSplitBase split) {}

    @Override
    public ChangeEventQueue<DataChangeEvent> getQueue() {
      return batches;
    }

    /**
     * Keeps the fetcher from filtering batches as if they were rows that a snapshot had covered.
     */
    @Override
    public boolean isDataChangeRecord(SourceRecord record) {
      return false;
    }
  }
}
