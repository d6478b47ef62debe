package dev.lockstep.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Comparison;
import dev.lockstep.job.source.CdcSource;
import dev.lockstep.job.source.EventBatch;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.testing.Copies;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Schemas;
import dev.lockstep.testing.Waiting;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("postgres")
class StreamIT {
  private static final int FAILOVERS = 5;
  private static final AtomicInteger FAILED = new AtomicInteger();
  private static final AtomicInteger GAPS = new AtomicInteger();
  private static final AtomicInteger DISTINCT_IDS = new AtomicInteger();

  @RegisterExtension
  static final MiniClusterExtension FLINK =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder().setNumberSlotsPerTaskManager(1).build());

  @RegisterExtension final Databases db = new Databases();

  private void publish(Stores stores) {
    Projection table =
        new Comparison(
                stores.describe(new TablePair(Schemas.TABLE, Schemas.TABLE, Scope.WHOLE, false)))
            .projection(Side.SOURCE);
    ChangeCapture capture = stores.source().capture(db.name);
    capture.start();
    Waiting.until(
        "the table is streamed",
        () ->
            capture.follow(List.of(table)).get(Schemas.TABLE) == ChangeCapture.Following.STREAMED);
  }

  /** Keeps the ids that it has seen in checkpointed state, and fails some way past a checkpoint. */
  private static final class Collector
      implements MapFunction<StreamEvent, Integer>, CheckpointedFunction, CheckpointListener {
    private static final long serialVersionUID = 1L;
    private transient ListState<byte[]> stored;
    private transient BitSet ids;
    private transient int sinceSnapshot;
    private transient boolean checkpointed;

    @Override
    public Integer map(StreamEvent event) {
      if (event instanceof StreamEvent.Gap) {
        GAPS.incrementAndGet();
      } else if (event instanceof StreamEvent.Change change) {
        ids.set(Integer.parseInt(change.after().get(0)));
        // Slow enough that checkpoints fall inside transactions.
        LockSupport.parkNanos(FAILED.get() < FAILOVERS ? 20_000 : 0);
        if (++sinceSnapshot > 500 && checkpointed && FAILED.get() < FAILOVERS) {
          throw new IllegalStateException("failover " + FAILED.incrementAndGet());
        }
      } else {
        DISTINCT_IDS.set(ids.cardinality());
      }
      return 0;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      stored =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("ids", byte[].class));
      ids = new BitSet();
      stored.get().forEach(bytes -> ids.or(BitSet.valueOf(bytes)));
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      stored.update(List.of(ids.toByteArray()));
      sinceSnapshot = 0;
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
      checkpointed = !ids.isEmpty();
    }
  }

  @Test
  void noRowOfConcurrentCopiesIsLostInFailovers() throws Exception {
    db.both("CREATE TABLE t (id int PRIMARY KEY)");
    try (Stores stores = db.open()) {
      publish(stores);
    }
    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.getExecutionEnvironment(
            Configuration.fromMap(
                Map.of(
                    "execution.checkpointing.interval",
                    "700ms",
                    "restart-strategy.type",
                    "fixed-delay",
                    "restart-strategy.fixed-delay.attempts",
                    "100",
                    "pipeline.object-reuse",
                    "true")));
    flink
        .fromSource(
            new CdcSource(
                new PostgresChangeLogFactory()
                    .log(Side.SOURCE, Endpoint.parse(db.url(Side.SOURCE)), db.name, Set.of())),
            WatermarkStrategy.noWatermarks(),
            "changes",
            TypeInformation.of(EventBatch.class))
        .<StreamEvent>flatMap(
            (batch, out) -> batch.events().forEach(out::collect),
            TypeInformation.of(StreamEvent.class))
        .map(new Collector())
        .sinkTo(new DiscardingSink<>());
    JobClient job = flink.setParallelism(1).executeAsync();
    try {
      try (Copies unused = new Copies(db, 0)) {
        Waiting.until("the failovers are over", () -> FAILED.get() == FAILOVERS);
      }
      int written = Integer.parseInt(db.query(Side.SOURCE, "SELECT count(*) FROM t").get(0));
      Waiting.untilAsserted(() -> assertThat(DISTINCT_IDS).hasValue(written));
      assertThat(GAPS).as("gaps, of which the start is one").hasValue(1);
    } finally {
      job.cancel().get();
    }
  }
}
