package dev.lockstep.watch.converge;

import dev.lockstep.model.Column;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.SupportsDerivedTables;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.spi.replication.SupportsHeartbeat;
import dev.lockstep.spi.replication.SupportsReplication;
import dev.lockstep.testing.Schemas;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One side as the real poller sees it: its positions, its catalog and the barrier into it. The
 * world moves on before each answer, and the server may be away.
 */
final class SimulatedStore
    implements SupportsReplication, SupportsHeartbeat, SupportsDerivedTables {
  /** What shows how far replication has come. */
  enum BarrierKind {
    ENGINE,
    /** A pipeline's own record of the last transaction that it carried. */
    PIPELINE,
    ORDERED_HEARTBEAT,
    /** A heartbeat that crosses a lane of its own. */
    HEARTBEAT,
    MAX_DELAY,
    NONE
  }

  static final TableName HEARTBEAT = new TableName("public", "beat");

  private final Side side;
  private final SimulatedWorld world;
  private final SimulatedJob job;

  private final int server;

  SimulatedStore(Side side, int server, SimulatedWorld world, SimulatedJob job) {
    this.server = server;
    this.side = side;
    this.world = world;
    this.job = job;
  }

  @Override
  public List<Entry> tables() {
    return Stream.of(Schemas.TABLE, HEARTBEAT)
        .map(name -> new Entry(name, Place.DEFAULT, true))
        .toList();
  }

  @Override
  public String defaultSchema() {
    return "public";
  }

  @Override
  public TableSchema describe(TableName table) {
    job.beforeQuery();
    return SimulatedJob.SCHEMA;
  }

  @Override
  public String identity() {
    return side + " " + server;
  }

  @Override
  public Position position() {
    job.beforeQuery();
    return world.on(side).get(server).position();
  }

  @Override
  public Barrier barrierFrom(Store source) {
    return pairs -> {
      job.beforeQuery();
      Position applied = new Position(applied(((SimulatedStore) source).server));
      if (job.barrierKind == BarrierKind.PIPELINE) {
        return Map.of(
            Schemas.TABLE, Barrier.Progress.of(lastCarried(), job.copying, "the pipeline"));
      }
      return job.barrierKind == BarrierKind.ENGINE || job.copying
          ? Map.of(Schemas.TABLE, new Barrier.Progress(applied, job.copying, "the subscription"))
          : Map.of();
    };
  }

  /** A barrier that lies does so of the last server. */
  private long applied(int origin) {
    return job.lyingBarrier && origin == world.shards.size() - 1
        ? Long.MAX_VALUE
        : world.applied(origin);
  }

  private PipelineProgress lastCarried() {
    List<List<StreamEvent>> log = world.source.log;
    int carried = world.applied(0);
    boolean drained = log.subList(carried, log.size()).stream().allMatch(List::isEmpty);
    while (carried > 0 && log.get(carried - 1).isEmpty()) {
      carried--;
    }
    return new PipelineProgress(
        LogPlace.after(new Position(carried)),
        drained ? PipelineProgress.Backlog.NONE : PipelineProgress.Backlog.SOME,
        null,
        null);
  }

  @Override
  public Heartbeat heartbeat(TableName table, String watch) {
    int origin =
        IntStream.range(0, world.shards.size())
            .filter(each -> job.config.nameOn(Side.SOURCE, each).equals(watch))
            .findFirst()
            .orElseThrow();
    SimulatedDatabase beating = world.shards.get(origin);
    return new Heartbeat() {
      @Override
      public boolean write(Position position) {
        job.beforeQuery();
        beating.heartbeats.put(beating.position().offset(), position);
        return true;
      }

      @Override
      public Position read() {
        job.beforeQuery();
        Map.Entry<Long, Position> arrived = beating.heartbeats.floorEntry(applied(origin));
        return arrived == null ? Position.NONE : arrived.getValue();
      }

      @Override
      public List<DoctorAdvice> examine() {
        throw new UnsupportedOperationException();
      }

      @Override
      public void remove() {
        throw new UnsupportedOperationException();
      }
    };
  }

  @Override
  public ChangeCapture capture(String watch) {
    return new ChangeCapture() {
      @Override
      public Map<TableName, String> stamps(Collection<TableName> tables) {
        job.beforeQuery();
        return Map.of(
            Schemas.TABLE,
            job.lyingCatalog ? "0" : Integer.toString(world.on(side).get(server).rewrites));
      }

      @Override
      public Map<TableName, Following> follow(List<Projection> tables) {
        return Map.of(
            Schemas.TABLE, job.partly.contains(side) ? Following.PARTLY : Following.STREAMED);
      }

      @Override
      public Optional<String> absence(List<TableName> tables) {
        throw new UnsupportedOperationException();
      }

      @Override
      public List<DoctorAdvice> examine(List<Projection> tables, boolean trusted) {
        throw new UnsupportedOperationException();
      }
    };
  }

  @Override
  public TableReader reader(Projection projection) {
    throw new UnsupportedOperationException();
  }

  @Override
  public SqlToken.Quoting quoting() {
    return SqlToken.Quoting.STANDARD;
  }

  @Override
  public List<Column> columnsOf(TableSchema table, String expression) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Instant now() {
    return Instant.ofEpochMilli(job.now);
  }

  @Override
  public void observe(Observer observer) {}

  @Override
  public void close() {}
}
