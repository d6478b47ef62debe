package dev.lockstep.connector.postgres;

import dev.lockstep.model.StreamEvent;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.base.config.SourceConfig;
import org.apache.flink.cdc.connectors.base.options.StartupOptions;
import org.apache.flink.cdc.connectors.base.source.assigner.SplitAssigner;
import org.apache.flink.cdc.connectors.base.source.assigner.StreamSplitAssigner;
import org.apache.flink.cdc.connectors.base.source.assigner.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.base.source.assigner.state.StreamPendingSplitsState;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceRecords;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitState;
import org.apache.flink.cdc.connectors.base.source.metrics.SourceReaderMetrics;
import org.apache.flink.cdc.connectors.postgres.source.PostgresDialect;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfigFactory;
import org.apache.flink.cdc.connectors.postgres.source.enumerator.PostgresSourceEnumerator;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffsetFactory;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Flink CDC's PostgreSQL source. It owns the split, its checkpoints and the commit of offsets, and
 * {@link CdcDialect} gives it its records.
 */
@SuppressWarnings("unchecked") // The connector's reader is a raw type.
final class CdcSource extends PostgresIncrementalSource<StreamEvent> {
  private static final long serialVersionUID = 1L;

  private CdcSource(PostgresSourceConfigFactory config, CdcDialect dialect) {
    super(config, new Unpacker(), new PostgresOffsetFactory(), dialect);
  }

  static CdcSource of(Server server, String watch) {
    PostgresSourceConfigFactory config = new PostgresSourceConfigFactory();
    // Only the dialect connects, so the connector, which logs its settings, is not given the login.
    config.hostname(server.endpoint().host()).port(server.port()).username("").password("");
    config.database(server.endpoint().database());
    config.slotName(PostgresCapture.name(watch, server.side()));
    config.decodingPluginName("pgoutput");
    config.startupOptions(StartupOptions.specificOffset(Map.of("lsn", "0")));
    config.setLsnCommitCheckpointsDelay(0);
    return new CdcSource(config, new CdcDialect(config.create(0), server, watch));
  }

  @Override
  public PostgresSourceEnumerator createEnumerator(
      SplitEnumeratorContext<SourceSplitBase> context) {
    return restoreEnumerator(context, new StreamPendingSplitsState(false));
  }

  @Override
  public PostgresSourceEnumerator restoreEnumerator(
      SplitEnumeratorContext<SourceSplitBase> context, PendingSplitsState state) {
    PostgresSourceConfig config = (PostgresSourceConfig) configFactory.create(0);
    SplitAssigner assigner =
        new StreamSplitAssigner(
            config, (StreamPendingSplitsState) state, dataSourceDialect, offsetFactory, context);
    return new PostgresSourceEnumerator(
        context, config, assigner, (PostgresDialect) dataSourceDialect, getBoundedness()) {
      /** The stock start makes a missing slot, without its publication and without a word. */
      @Override
      public void start() {
        assigner.open();
      }
    };
  }

  /**
   * The stock emitter saves each row's position, from which a restore would skip its neighbours.
   */
  @Override
  protected RecordEmitter<SourceRecords, StreamEvent, SourceSplitState> createRecordEmitter(
      SourceConfig config, SourceReaderMetrics metrics) {
    return (records, output, split) -> {
      for (SourceRecord batch : records.getSourceRecordList()) {
        CdcDialect.events(batch).forEach(output::collect);
        split.asStreamSplitState().setStartingOffset(PostgresOffset.of(batch));
      }
    };
  }

  private static final class Unpacker implements DebeziumDeserializationSchema<StreamEvent> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(SourceRecord batch, Collector<StreamEvent> out) {
      CdcDialect.events(batch).forEach(out::collect);
    }

    @Override
    public TypeInformation<StreamEvent> getProducedType() {
      return TypeInformation.of(StreamEvent.class);
    }
  }
}
