package dev.lockstep.job;

import dev.lockstep.compare.Difference;
import dev.lockstep.diff.ChunkComparer;
import dev.lockstep.diff.RemoteChunkWorkers;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.diff.resume.UnreadRange;
import dev.lockstep.job.runtime.FlinkCluster;
import dev.lockstep.job.runtime.JdbcDriverCleanup;
import dev.lockstep.job.state.Encoding;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.spi.Stores;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.collect.CollectSinkOperatorFactory;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bounded job that compares one table on a cluster: one task cuts chunks, the others compare
 * them, and the differences come back to this process. It is not restarted, since what has been
 * printed cannot be taken back.
 */
public final class DiffJob implements RemoteChunkWorkers {
  private static final Logger LOG = LoggerFactory.getLogger(DiffJob.class);
  private static final int BATCH_BYTES = 1 << 18;
  private static final MemorySize MAX_BATCH = MemorySize.ofMebiBytes(48);

  /** What passes between the tasks, and from them. */
  public sealed interface Piece extends Serializable {}

  record Cut(ChunkComparer.Numbered next) implements Piece {}

  record Found(long number, List<Difference> differences) implements Piece {}

  record Done(long number, KeyRange range, RowCounts tally) implements Piece {}

  private final FlinkCluster cluster;
  private final Configuration settings;
  private final Endpoint source;
  private final Endpoint target;

  public DiffJob(FlinkCluster cluster, Endpoint source, Endpoint target) {
    for (Endpoint endpoint : List.of(source, target)) {
      FlinkCluster.requireReachable(endpoint);
      if (endpoint.isBilled()) {
        throw new LockstepException(
            "a cluster's tasks could share neither BigQuery's snapshot nor its budget. Run it here"
                + " instead");
      }
    }
    this.cluster = cluster;
    this.settings = cluster.settings();
    this.source = source;
    this.target = target;
  }

  @Override
  public void compare(Assignment table, Results results) {
    List<UnreadRange> ranges = table.ranges();
    UnreadRange last = ranges.get(ranges.size() - 1);
    long done = 0;
    long all = last.range().upper() == null ? -1 : ranges.size();
    try (Pieces pieces = new Pieces(submit(table))) {
      for (Piece piece = pieces.next(); piece != null; piece = pieces.next()) {
        if (piece instanceof Found found) {
          results.found(found.number(), found.differences());
        } else if (piece instanceof Done chunk) {
          results.finished(chunk.number(), chunk.range(), chunk.tally());
          done++;
          all =
              chunk.range().upper() == null ? ranges.size() + chunk.number() - last.number() : all;
        }
      }
    }
    if (done != all) {
      throw new LockstepException("its job on the cluster ended early. Try again");
    }
  }

  private CloseableIterator<Piece> submit(Assignment table) {
    StreamExecutionEnvironment flink =
        cluster.environment(
            FlinkCluster.bounded(settings, "lockstep diff " + table.definition().pair().id())
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
                .set(CollectSinkOperatorFactory.MAX_BATCH_SIZE, MAX_BATCH));
    try {
      return flink
          .fromSequence(0, 0)
          .name("table")
          .uid("table")
          .setParallelism(1)
          .flatMap(new Cutting(this, table), Encoding.PIECE.typeInformation())
          .name("cut")
          .uid("cut")
          .setParallelism(1)
          .rebalance()
          .flatMap(new Comparing(this, table), Encoding.PIECE.typeInformation())
          .name("compare")
          .uid("compare")
          .setParallelism(table.workers())
          .executeAndCollect();
    } catch (Exception failure) {
      throw FlinkCluster.failed(failure);
    }
  }

  /** Closing them cancels a job that is still running. */
  private record Pieces(CloseableIterator<Piece> pieces) implements AutoCloseable {
    @Nullable Piece next() {
      try {
        return pieces.hasNext() ? pieces.next() : null;
      } catch (RuntimeException failure) {
        throw FlinkCluster.failed(failure);
      }
    }

    @Override
    public void close() {
      try {
        pieces.close();
      } catch (Exception failure) {
        throw FlinkCluster.failed(failure);
      }
    }
  }

  /** A task's connections, and its worker. */
  private abstract static class Task<T> extends RichFlatMapFunction<T, Piece> {
    private static final long serialVersionUID = 1L;

    private final Endpoint source;
    private final Endpoint target;
    final Assignment table;
    private transient @Nullable Stores stores;
    private transient @Nullable ChunkComparer worker;

    Task(DiffJob job, Assignment table) {
      this.source = job.source;
      this.target = job.target;
      this.table = table;
    }

    ChunkComparer worker() {
      if (worker == null) {
        JdbcDriverCleanup.afterJob(getRuntimeContext());
        stores = Stores.open(source, target, 2);
        worker = table.begin(stores, LOG::info);
      }
      return worker;
    }

    @Override
    public void close() {
      if (stores != null) {
        stores.close();
      }
    }
  }

  private static final class Cutting extends Task<Long> {
    private static final long serialVersionUID = 1L;

    Cutting(DiffJob job, Assignment table) {
      super(job, table);
    }

    @Override
    public void flatMap(Long start, Collector<Piece> out) {
      worker().chunks(table.ranges()).forEachRemaining(next -> out.collect(new Cut(next)));
    }
  }

  private static final class Comparing extends Task<Piece> {
    private static final long serialVersionUID = 1L;

    private final List<Difference> batch = new ArrayList<>();
    private long bytes;

    Comparing(DiffJob job, Assignment table) {
      super(job, table);
    }

    @Override
    public void flatMap(Piece piece, Collector<Piece> out) {
      ChunkComparer.Numbered cut = ((Cut) piece).next();
      RowCounts tally =
          worker()
              .compare(
                  cut.chunk(),
                  difference -> {
                    if (bytes >= BATCH_BYTES
                        && !batch.get(batch.size() - 1).key().equals(difference.key())) {
                      send(cut.number(), out);
                    }
                    batch.add(difference);
                    bytes += difference.weight();
                  });
      send(cut.number(), out);
      out.collect(new Done(cut.number(), cut.chunk().range(), tally));
    }

    private void send(long number, Collector<Piece> out) {
      out.collect(new Found(number, List.copyOf(batch)));
      batch.clear();
      bytes = 0;
    }
  }
}
