package dev.lockstep.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.job.runtime.EmbeddedWatch;
import dev.lockstep.job.runtime.StartOptions;
import dev.lockstep.job.source.CdcSource;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.ChangeLogFactory;
import dev.lockstep.testing.Watching;
import dev.lockstep.watch.WatchClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Measures how fast {@code watch} catches up after a stop, beside its two sources alone. Both run
 * in this process, from slots of their own at the same place in the same logs.
 */
final class BacklogBenchmark {
  private static final LongAdder DISCARDED = new LongAdder();

  private final long changes;
  private final Replica replica = Replica.named("backlog");

  BacklogBenchmark(long changes) {
    this.changes = Math.max(100, changes / 100 * 100);
  }

  void run(int runs) throws Exception {
    replica.add("t", changes);
    Config watched = replica.config("watched");
    Config bare = replica.config("bare");
    List<Double> watchRates = new ArrayList<>();
    List<Double> bareRates = new ArrayList<>();
    catchUp(watched);
    for (int run = 0; run < runs; run++) {
      try (Stores stores = Stores.open(bare.source(), bare.target(), 1)) {
        for (Side side : Side.values()) {
          ChangeCapture capture = stores.on(side).capture(bare.name());
          capture.start();
          TableName table = replica.source().table("t");
          Comparison comparison =
              new Comparison(stores.describe(new TablePair(table, table, Scope.WHOLE, false)));
          var unused = capture.follow(List.of(comparison.projection(side)));
        }
      }
      replica.update("t", changes);
      String sum = "SELECT sum(quantity) FROM t";
      List<String> expected = replica.source().query(sum);
      await()
          .pollInterval(Duration.ofSeconds(1))
          .atMost(Replica.PATIENCE)
          .until(() -> replica.target().query(sum).equals(expected));
      Stream.of(replica.source(), replica.target())
          .forEach(side -> side.execute("VACUUM t", "CHECKPOINT"));
      bareRates.add(changes / discard(bare));
      watchRates.add(changes / catchUp(watched));
      replica.reset(bare.name());
    }
    replica.reset(watched.name());
    replica.drop();
    Collections.sort(watchRates);
    Collections.sort(bareRates);
    System.out.printf(
        Locale.ROOT,
        """

        A backlog of %,d changes on each side, medians of %d
        the two sources alone %,9.0f changes a second
        watch, to its verdict %,9.0f changes a second, %.0f%% of that
        """,
        changes,
        runs,
        bareRates.get(runs / 2),
        watchRates.get(runs / 2),
        100 * watchRates.get(runs / 2) / bareRates.get(runs / 2));
  }

  /** The seconds from the job's submission to a verdict that covers the whole backlog. */
  private static double catchUp(Config config) throws InterruptedException {
    try (EmbeddedWatch unused =
            EmbeddedWatch.start(
                config,
                Watching.FLINK_CONF,
                StartOptions.AS_BEFORE,
                null,
                note -> {},
                state -> {});
        WatchClient client = new WatchClient(config)) {
      long began = System.nanoTime();
      WatchStatus status = client.cutover(Replica.PATIENCE, Replica.PATIENCE, reason -> {});
      assertThat(status.verdict()).as("%s", status).isEqualTo(Verdict.IN_SYNC);
      return (System.nanoTime() - began) / 1e9;
    }
  }

  /** The seconds from the job's submission to the last change. */
  private double discard(Config config) throws Exception {
    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.createLocalEnvironment(
            1, GlobalConfiguration.loadConfiguration(Watching.FLINK_CONF.toString()));
    flink.getConfig().enableObjectReuse();
    for (Side side : Side.values()) {
      Endpoint endpoint = config.on(side);
      ChangeLog log =
          ChangeLogFactory.of(endpoint)
              .log(side, endpoint, config.name(), Set.of(replica.source().table("t")));
      flink
          .fromSource(new CdcSource(log), WatermarkStrategy.noWatermarks(), side.toString())
          .filter(
              batch -> {
                DISCARDED.add(
                    batch.events().stream().filter(StreamEvent.Change.class::isInstance).count());
                return true;
              })
          .sinkTo(new DiscardingSink<>());
    }
    DISCARDED.reset();
    JobClient job = flink.executeAsync();
    long began = System.nanoTime();
    await().atMost(Replica.PATIENCE).until(() -> DISCARDED.sum() >= 2 * changes);
    double seconds = (System.nanoTime() - began) / 1e9;
    job.cancel().get();
    return seconds;
  }
}
