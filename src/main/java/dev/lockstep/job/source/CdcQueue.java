package dev.lockstep.job.source;

import io.debezium.connector.base.ChangeEventQueue;
import io.debezium.pipeline.DataChangeEvent;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import io.debezium.util.LoggingContext;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.connectors.base.config.SourceConfig;
import org.apache.flink.cdc.connectors.base.source.meta.offset.Offset;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.reader.external.FetchTask;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** The context of a fetch task: the queue from its thread to the fetcher's. */
final class CdcQueue implements FetchTask.Context {
  private final CdcDialect dialect;
  private final SourceConfig config;
  private final ChangeEventQueue<DataChangeEvent> batches =
      new ChangeEventQueue.Builder<DataChangeEvent>()
          .pollInterval(Duration.ofMillis(200))
          .maxBatchSize(1)
          .maxQueueSize(16)
          .loggingContextSupplier(
              () -> LoggingContext.forConnector("Lockstep", "lockstep", "stream"))
          .build();

  CdcQueue(CdcDialect dialect, SourceConfig config) {
    this.dialect = dialect;
    this.config = config;
  }

  static UnsupportedOperationException noSnapshot() {
    return new UnsupportedOperationException("the streams take no snapshot");
  }

  @Override
  public ChangeEventQueue<DataChangeEvent> getQueue() {
    return batches;
  }

  /** Keeps the fetcher from filtering batches as if they were rows that a snapshot had covered. */
  @Override
  public boolean isDataChangeRecord(SourceRecord record) {
    return false;
  }

  @Override
  public CdcDialect getDataSourceDialect() {
    return dialect;
  }

  @Override
  public SourceConfig getSourceConfig() {
    return config;
  }

  @Override
  public Offset getStreamOffset(SourceRecord record) {
    return new CdcOffset(CdcDialect.Batch.of(record).cursor());
  }

  @Override
  public Tables.TableFilter getTableFilter() {
    return Tables.TableFilter.includeAll();
  }

  @Override
  public void configure(SourceSplitBase split) {}

  @Override
  public void close() {}

  @Override
  public TableId getTableId(SourceRecord record) {
    throw noSnapshot();
  }

  @Override
  public boolean isRecordBetween(SourceRecord record, Object[] start, Object[] end) {
    throw noSnapshot();
  }

  @Override
  public void rewriteOutputBuffer(Map<Struct, SourceRecord> buffer, SourceRecord change) {
    throw noSnapshot();
  }

  @Override
  public List<SourceRecord> formatMessageTimestamp(Collection<SourceRecord> records) {
    throw noSnapshot();
  }
}
