package dev.lockstep.job.source;

import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.StreamPlan;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.cdc.connectors.base.config.SourceConfig;
import org.apache.flink.cdc.connectors.base.options.StartupOptions;
import org.apache.flink.cdc.connectors.base.source.IncrementalSource;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceRecords;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitState;
import org.apache.flink.cdc.connectors.base.source.metrics.SourceReaderMetrics;
import org.apache.flink.cdc.connectors.base.source.reader.IncrementalSourceReader;
import org.apache.flink.cdc.connectors.base.source.reader.IncrementalSourceReaderContext;
import org.apache.flink.cdc.connectors.base.source.reader.IncrementalSourceReaderWithCommit;
import org.apache.flink.cdc.connectors.base.source.reader.IncrementalSourceSplitReader;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.util.Collector;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Flink CDC's incremental source over any {@link ChangeLog}, to be read with a parallelism of one.
 * Flink CDC owns the split, its checkpoints and the commit of offsets. The records come from
 * Lockstep's own readers, because Debezium's cannot be made exact from outside.
 */
public final class CdcSource extends IncrementalSource<EventBatch, SourceConfig> {
  private static final long serialVersionUID = 1L;

  /** For a stream whose tables never change. */
  public CdcSource(ChangeLog log) {
    this(log, () -> new StreamPlan() {});
  }

  public CdcSource(ChangeLog log, SerializableSupplier<StreamPlan> plan) {
    super(
        subtask -> new StreamOnly(),
        new Unpacker(),
        new CdcOffset.Factory(),
        new CdcDialect(log, plan));
  }

  /** Unlike the stock reader, this one tells the dialect of completed checkpoints. */
  @Override
  @SuppressWarnings({"unchecked", "deprecation"}) // That reader is a raw type, and takes a queue.
  public IncrementalSourceReader<EventBatch, SourceConfig> createReader(SourceReaderContext flink) {
    SourceConfig config = new StreamOnly();
    IncrementalSourceReaderContext context = new IncrementalSourceReaderContext(flink);
    return new IncrementalSourceReaderWithCommit(
        new FutureCompletingBlockingQueue<>(),
        () ->
            new IncrementalSourceSplitReader<>(
                flink.getIndexOfSubtask(), dataSourceDialect, config, context, snapshotHooks),
        createRecordEmitter(config, new SourceReaderMetrics(flink.metricGroup())),
        flink.getConfiguration(),
        context,
        config,
        sourceSplitSerializer,
        dataSourceDialect);
  }

  /**
   * The stock emitter saves each row's position, from which a restore would skip its neighbours.
   */
  @Override
  protected RecordEmitter<SourceRecords, EventBatch, SourceSplitState> createRecordEmitter(
      SourceConfig config, SourceReaderMetrics metrics) {
    return (records, output, split) -> {
      for (SourceRecord record : records.getSourceRecordList()) {
        CdcDialect.Batch batch = CdcDialect.Batch.of(record);
        output.collect(new EventBatch(batch.events()));
        split.asStreamSplitState().setStartingOffset(new CdcOffset(batch.cursor()));
      }
    };
  }

  /** The settings of a source that takes no snapshot. */
  static final class StreamOnly implements SourceConfig {
    private static final long serialVersionUID = 1L;

    @Override
    public StartupOptions getStartupOptions() {
      return StartupOptions.earliest();
    }

    @Override
    public int getSplitSize() {
      return 1;
    }

    @Override
    public int getSplitMetaGroupSize() {
      return 1;
    }

    @Override
    public boolean isIncludeSchemaChanges() {
      return false;
    }

    @Override
    public boolean isCloseIdleReaders() {
      return false;
    }

    @Override
    public boolean isSkipSnapshotBackfill() {
      return true;
    }

    @Override
    public boolean isScanNewlyAddedTableEnabled() {
      return false;
    }

    @Override
    public boolean isAssignUnboundedChunkFirst() {
      return false;
    }
  }

  private static final class Unpacker implements DebeziumDeserializationSchema<EventBatch> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(SourceRecord record, Collector<EventBatch> out) {
      out.collect(new EventBatch(CdcDialect.Batch.of(record).events()));
    }

    @Override
    public TypeInformation<EventBatch> getProducedType() {
      return TypeInformation.of(EventBatch.class);
    }
  }
}
