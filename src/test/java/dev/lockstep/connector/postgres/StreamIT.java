package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TablePair;
import dev.lockstep.spi.Capture;
import dev.lockstep.spi.Selection;
import dev.lockstep.spi.Stores;
import dev.lockstep.testing.Copies;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Schemas;
import dev.lockstep.testing.Waiting;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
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

  private Projection publish(Stores stores) {
    Projection table =
        new Comparison(
                stores.describe(new TablePair(Schemas.TABLE, Schemas.TABLE, List.of(), List.of())))
            .projection(Side.SOURCE);
    Capture capture = stores.source().capture(db.name);
    capture.start();
    Waiting.until(
        "the table is streamed",
        () -> capture.follow(List.of(table)).get(Schemas.TABLE) == Capture.Following.STREAMED);
    return table;
  }

  private Server server() {
    return new Server(Side.SOURCE, Endpoint.parse(db.url(Side.SOURCE)));
  }

  @Test
  void theStreamShowsEveryValueAsAQueryDoes() throws Exception {
    List<String> types = List.copyOf(Types.SAMPLES.keySet());
    db.both(
        "CREATE TYPE mood AS ENUM ('a', 'b')",
        "CREATE TYPE pair AS (x int, y text)",
        "CREATE DOMAIN price AS numeric(9, 2)",
        "CREATE TABLE t (id int PRIMARY KEY, "
            + types.stream()
                .map(
                    type ->
                        "\"%s\" %s DEFAULT %s"
                            .formatted(type, type, Types.literal(Types.SAMPLES.get(type).get(0))))
                .collect(joining(", "))
            + ")");
    try (Stores stores = db.open()) {
      Projection table = publish(stores);
      for (int id : IntStream.range(0, 16).toArray()) {
        db.source(
            "INSERT INTO t VALUES ("
                + id
                + ", "
                + Types.SAMPLES.values().stream()
                    .map(values -> Types.literal(id < values.size() ? values.get(id) : null))
                    .collect(joining(", "))
                + ")");
      }
      Position end = stores.source().position();

      List<StreamEvent> events = new CopyOnWriteArrayList<>();
      SlotReader reader = new SlotReader(server(), db.name, 0);
      reader.run(
          (batch, resumeAt) -> {
            events.addAll(batch);
            if (new Position(resumeAt).covers(end)
                || batch.stream().anyMatch(StreamEvent.Interrupted.class::isInstance)) {
              reader.stop();
            }
            return true;
          });

      List<Row> queried = new ArrayList<>();
      stores.source().reader(table).scan(new Selection.Everything(), queried::add);
      assertThat(
              events.stream()
                  .filter(StreamEvent.Change.class::isInstance)
                  .map(change -> ((StreamEvent.Change) change).after()))
          .hasSize(16)
          .containsExactlyElementsOf(queried);
    }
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
            CdcSource.of(server(), db.name),
            WatermarkStrategy.noWatermarks(),
            "changes",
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
