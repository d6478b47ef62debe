package dev.lockstep.watch.converge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.model.Column;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LoadProgress;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.model.spec.RowSlice;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.SweepWindow;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.plan.Pairing;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.shard.ServerGroup;
import dev.lockstep.testing.Schemas;
import dev.lockstep.watch.inference.HistoryBudget;
import dev.lockstep.watch.progress.ProgressPoller;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What Flink and the connectors do around a {@link Converger} and a {@link ProgressPoller}, with
 * every delay and failure chosen by a seed. It checks each finding and each verdict against the
 * oracle as they are made.
 */
final class SimulatedJob implements ConvergerEffects, ProgressPoller.Environment {
  static final TableSchema SCHEMA =
      Schemas.table(
          List.of("id"),
          new Column(
              "id",
              new Type("int", "int", Kind.INTEGER, false, 0, Integer.SIZE - 1, List.of()),
              false,
              "numbers",
              null,
              null),
          Schemas.column("small", Kind.TEXT),
          Schemas.column("large", Kind.TEXT));

  private static final StreamEvent.ColumnLayout LAYOUT =
      new StreamEvent.ColumnLayout(Schemas.TABLE, List.of("id", "small", "large"));

  private record HeapMap<K, V>(Map<K, V> entries) implements StateMap<K, V> {
    @Override
    public V get(K key) {
      return entries.get(key);
    }

    @Override
    public void put(K key, V value) {
      entries.put(key, value);
    }

    @Override
    public void remove(K key) {
      entries.remove(key);
    }

    @Override
    public void forEach(BiConsumer<K, V> action) {
      entries.forEach(action);
    }

    @Override
    public void clear() {
      entries.clear();
    }
  }

  private record State(
      Map<Key, Doubt> doubts,
      Map<Long, Key> queue,
      Map<Key, Finding> findings,
      Map<StreamProgress.Origin, Integer> resumeAt) {
    State copy() {
      return new State(
          new HashMap<>(doubts),
          new HashMap<>(queue),
          new HashMap<>(findings),
          new HashMap<>(resumeAt));
    }
  }

  final List<OutputRecord> kafka = new ArrayList<>();
  final Map<Key, Finding> ledger = new HashMap<>();
  TableStatus status;
  long request;
  long now = 1_000_000;
  long historyBytes = 64 << 20;

  /**
   * Makes the barrier pass before the target has applied anything, to show that the oracle sees it.
   */
  boolean lyingBarrier;

  /** Makes the catalog hide that a table was rewritten, for the same purpose. */
  boolean lyingCatalog;

  /** Whether the next tick finds the table still being copied. */
  boolean copying;

  /** The first value that a stream leaves out makes the job tell versions by fewer columns. */
  boolean sawOmission;

  /** What the world does between two of the poller's queries. */
  Runnable meanwhile = () -> {};

  final SimulatedStore.BarrierKind barrierKind;
  final Set<Side> partly;
  private final SimulatedWorld world;
  private final SplittableRandom random;
  private final ConvergerSettings rules;
  private final Set<Side> streamed;
  final Config config;
  private final TablePair pair;
  private final Stores stores;
  private final PairDefinition definition;
  private ProgressPoller poller;

  /** The poller's queries that succeed before one fails, or negative if none will. */
  private int untilOutage = -1;

  private State state = new State(Map.of(), Map.of(), Map.of(), Map.of());
  private State checkpointed = state;
  private ConvergerState saved = ConvergerState.EMPTY;
  private Converger converger;
  private final RunDigester digester = new RunDigester();
  private final Map<StreamProgress.Origin, Integer> deliveredOfTransaction = new HashMap<>();
  private final Set<Key> resolved = new HashSet<>();

  /** Reads and sweeps under way, as the steps that each has left. */
  private final List<Deque<Runnable>> work = new ArrayList<>();

  private long attempts;
  private Roster roster = Roster.EMPTY;

  SimulatedJob(
      SimulatedWorld world,
      SplittableRandom random,
      ConvergerSettings rules,
      Set<Side> streamed,
      Set<Side> partly,
      SimulatedStore.BarrierKind barrierKind) {
    this.partly = partly;
    this.barrierKind = barrierKind;
    this.config =
        new Config(
            "simulated",
            Endpoint.ofAll(
                IntStream.range(0, world.shards.size())
                    .mapToObj(server -> Endpoint.parse("postgresql://source/db" + server))
                    .toList()),
            Endpoint.parse("postgresql://target/db"),
            Set.of(),
            List.of(new TableSpec("t", null, Scope.WHOLE)),
            new Config.RoundSettings(
                rules.grace(), rules.confirm(), rules.maxLag(), rules.maxOpen()),
            new Config.SweepSettings(
                rules.sweepEvery(),
                rules.unstreamedEvery(),
                null,
                Long.MAX_VALUE,
                MaxLoad.DEFAULT,
                SweepWindow.ALWAYS),
            "",
            true,
            barrierKind.name().endsWith("HEARTBEAT") ? SimulatedStore.HEARTBEAT.name() : null,
            new Config.Pipeline(
                rules.lanes(),
                barrierKind == SimulatedStore.BarrierKind.ORDERED_HEARTBEAT,
                barrierKind == SimulatedStore.BarrierKind.MAX_DELAY ? rules.maxLag() : null,
                null,
                null),
            null,
            new Config.Billing(0, Duration.ZERO, Duration.ZERO),
            null,
            Config.Operations.DEFAULT,
            Config.Safeguards.DEFAULT);
    this.world = world;
    this.random = random;
    this.rules = rules;
    this.streamed = streamed;
    List<Store> servers =
        IntStream.range(0, world.shards.size())
            .<Store>mapToObj(server -> new SimulatedStore(Side.SOURCE, server, world, this))
            .toList();
    this.stores =
        new Stores(
            servers.size() == 1
                ? servers.get(0)
                : new ServerGroup(
                    servers, config.source().shards().stream().map(Endpoint.Server::name).toList()),
            new SimulatedStore(Side.TARGET, 0, world, this));
    this.pair = Pairing.of(stores, config.tables(), null).pairs().get(0);
    long start = now;
    this.definition = stores.describe(pair);
    now = start;
    restart();
  }

  void checkpoint() {
    checkpointed = state.copy();
    saved = converger.save();

    assertThat(saved.doubts().size())
        .isEqualTo(state.doubts().size())
        .isEqualTo(state.queue().size());
  }

  void restart() {
    state = checkpointed.copy();
    sawOmission = false;
    world.onVersionsForgotten(now);
    work.clear();
    poller = new ProgressPoller(config, List.of(pair), streamed, stores, Barrier.NONE, this);
    converger =
        new Converger(
            "public.t",
            rules,
            new TableStateMaps(
                new HeapMap<>(state.doubts()),
                new HeapMap<>(state.queue()),
                new HeapMap<>(state.findings())),
            saved,
            List.copyOf(ledger.values()),
            new HistoryBudget(historyBytes),
            this,
            now);
    Stream.of(Side.values())
        .forEach(
            side ->
                IntStream.range(0, world.on(side).size())
                    .forEach(server -> reconnect(side, server)));
  }

  /** The stream starts again from the beginning of the transaction that it was in. */
  void reconnect(Side side, int server) {
    StreamProgress.Origin origin = new StreamProgress.Origin(side, server);
    send(origin, new StreamEvent.Interrupted("away"));
    state.resumeAt().putIfAbsent(origin, 0);
    deliveredOfTransaction.put(origin, 0);
    send(origin, LAYOUT);
  }

  void loseSlot(Side side, int server) {
    StreamProgress.Origin origin = new StreamProgress.Origin(side, server);
    reconnect(side, server);
    state.resumeAt().put(origin, world.on(side).get(server).log.size());
    send(origin, new StreamEvent.Gap());
  }

  void stream(Side side, int server, int events) {
    StreamProgress.Origin origin = new StreamProgress.Origin(side, server);
    List<List<StreamEvent>> log = world.on(side).get(server).log;
    for (int left = events; left > 0 && state.resumeAt().get(origin) < log.size(); left--) {
      List<StreamEvent> transaction = log.get(state.resumeAt().get(origin));
      int next = deliveredOfTransaction.merge(origin, 1, Integer::sum) - 1;
      if (next == transaction.size()) {
        state.resumeAt().merge(origin, 1, Integer::sum);
        deliveredOfTransaction.put(origin, 0);
      } else if (streamed.contains(side)) {
        send(origin, transaction.get(next));
      }
    }
    send(origin, new StreamEvent.Reached(new Position(state.resumeAt().get(origin))));
  }

  private void send(StreamProgress.Origin origin, StreamEvent event) {
    if (!sawOmission && event instanceof StreamEvent.Change change && !change.omitted().isEmpty()) {
      sawOmission = true;
      world.onVersionsForgotten(now);
    }
    converger.accept(
        event instanceof StreamEvent.Change change && now % 2 == 0
            ? digester.digest(
                pair.id(),
                new ConvergerInput.ChangeRun(
                    new ConvergerInput.RunId(origin.side(), origin.server(), 0),
                    LAYOUT,
                    List.of(change),
                    null))
            : new ConvergerInput.Streamed(origin.side(), origin.server(), event),
        now);
  }

  void tick() {
    for (TableInput addressed : poller.poll()) {
      if (addressed.input() instanceof ConvergerInput.Described described) {
        digester.describe(pair.id(), described);
      }
      converger.accept(addressed.input(), now);
    }
    copying = false;
  }

  /** Has a server fail one of the poller's next queries, or the table be copied anew. */
  void block() {
    copying = random.nextInt(4) == 0;
    untilOutage = copying ? -1 : random.nextInt(6);
  }

  void beforeQuery() {
    now++;
    meanwhile.run();
    if (untilOutage >= 0 && untilOutage-- == 0) {
      throw new UnavailableException("away", new IOException());
    }
  }

  @Override
  public long newestRequest() {
    return request;
  }

  @Override
  public boolean isLagging() {
    return status != null && status.lagSeconds() > rules.maxLag().toSeconds();
  }

  @Override
  public Map<String, LoadProgress> loadProgress() {
    return Map.of();
  }

  @Override
  public Roster roster() {
    return roster;
  }

  @Override
  public void setRoster(Roster changed) {
    roster = changed;
  }

  @Override
  public long millis() {
    return now;
  }

  @Override
  public long nanos() {
    return now * 1_000_000;
  }

  @Override
  public void log(String change) {
    world.hear(change, now);
  }

  /** Takes one step of some of the reads and sweeps under way. */
  void work() {
    for (Deque<Runnable> steps : List.copyOf(work)) {
      if (random.nextInt(3) > 0) {
        steps.removeFirst().run();
      }
    }
    work.removeIf(Deque::isEmpty);
  }

  @Override
  public void read(RoundRead read) {
    Map<Side, Map<Key, RoundRead.Found>> found = new EnumMap<>(Side.class);
    Deque<Runnable> steps = new ArrayDeque<>();
    // Each shard is read at a moment of its own.
    for (Side side : read.sides()) {
      Map<Key, RoundRead.Found> rows = found.computeIfAbsent(side, unused -> new HashMap<>());
      IntStream.range(0, world.on(side).size())
          .forEach(
              server ->
                  steps.add(
                      () ->
                          read.keys()
                              .forEach(
                                  key ->
                                      rows.merge(
                                          key, lookUp(side, server, key), SimulatedJob::union))));
    }
    AtomicReference<RoundRead.Outcome> outcome = new AtomicReference<>();
    steps.add(
        () ->
            outcome.set(
                switch (random.nextInt(40)) {
                  case 0 -> new RoundRead.Failed("away");
                  case 1 -> new RoundRead.TooLarge();
                  default ->
                      new RoundRead.Done(
                          found,
                          Map.of(),
                          Position.of(
                              world.shards.stream().map(SimulatedDatabase::position).toList()),
                          read.targetPosition() ? world.target.position() : Position.NONE,
                          100);
                }));
    steps.add(() -> converger.finishRead(read.round(), outcome.get(), now));
    work.add(steps);
  }

  private RoundRead.Found lookUp(Side side, int server, Key key) {
    RoundRead.Found found = world.on(side).get(server).lookUp(key);
    String label = pair.shards(side).get(server).label();
    return label.isEmpty()
        ? found
        : new RoundRead.Found(
            found.rows().stream().map(row -> new Row(row.values(), label)).toList(),
            found.version());
  }

  private static RoundRead.Found union(RoundRead.Found one, RoundRead.Found other) {
    return new RoundRead.Found(
        Stream.concat(one.rows().stream(), other.rows().stream()).toList(),
        one.version() + other.version());
  }

  /** Two chunks, which run side by side and read the two databases at different times. */
  @Override
  public void order(SweepOrder order) {
    if (order.token() == 0) {
      return;
    }
    ConvergerInput.SweepAttempt sweep =
        new ConvergerInput.SweepAttempt(
            order.token(),
            ++attempts,
            new Comparison(
                    order.slice() == null
                        ? definition
                        : definition.with(order.slice().of(pair).scope()))
                .signature());
    for (int chunk : List.of(0, 1)) {
      Map<Key, List<Row>> source = new HashMap<>();
      List<Key> suspects = new ArrayList<>();
      Deque<Runnable> steps = new ArrayDeque<>();
      world.shards.forEach(
          shard ->
              steps.add(
                  () ->
                      shard.rows.forEach(
                          (key, row) ->
                              source.computeIfAbsent(key, unused -> new ArrayList<>()).add(row))));
      work.add(steps);
      steps.addAll(
          List.<Runnable>of(
              () ->
                  Stream.concat(source.keySet().stream(), world.target.rows.keySet().stream())
                      .distinct()
                      .filter(
                          key ->
                              (key.hashCode() & 1) == chunk
                                  && isIn(order.slice(), key)
                                  && !source
                                      .getOrDefault(key, List.of())
                                      .equals(
                                          Stream.ofNullable(world.target.rows.get(key)).toList()))
                      .forEach(suspects::add),
              () -> converger.accept(new ConvergerInput.Suspects(sweep, suspects), now),
              () -> {
                if (random.nextInt(20) == 0) {
                  converger.accept(new ConvergerInput.ChunkFailed(sweep, chunk, "timed out"), now);
                }
              },
              () ->
                  converger.accept(
                      random.nextInt(100) == 0
                          ? new ConvergerInput.SweepFailed(sweep, "denied")
                          : new ConvergerInput.ChunkSwept(sweep, chunk, chunk == 1, 3, null),
                      now)));
    }
  }

  /** The only slices here are flooded ranges, as in {@code "id" BETWEEN 1 AND 4}. */
  private boolean isIn(RowSlice slice, Key key) {
    if (slice == null) {
      return true;
    }
    List<String> words = List.of(slice.source().split(" "));
    long id = FloodedRanges.leading(key);
    return Long.parseLong(words.get(2)) <= id && id <= Long.parseLong(words.get(4));
  }

  static Key keyOf(Finding finding) {
    return Key.of(finding.key().get("id"));
  }

  @Override
  public void announce(OutputRecord event) {
    kafka.add(event);
    if (event instanceof Finding finding) {
      if (!world.wasEverWrong(keyOf(finding))) {
        throw new AssertionError("false alarm: " + finding);
      }
      ledger.compute(
          keyOf(finding), (key, old) -> finding.state() == Finding.State.OPEN ? finding : null);
      resolved.add(keyOf(finding));
    }
  }

  @Override
  public boolean wasResolved(Finding finding) {
    return resolved.contains(keyOf(finding)) && !ledger.containsKey(keyOf(finding));
  }

  @Override
  public void report(TableStatus reported) {
    status = reported;
    if (reported.verdict() == Verdict.IN_SYNC) {
      // A request is the time at which it was made.
      List<Key> missed =
          world.wrongEverSinceBefore(Math.max(reported.asOf().toEpochMilli(), reported.request()));
      if (!missed.isEmpty() || !ledger.isEmpty()) {
        throw new AssertionError("missed " + missed + " or overtook " + ledger + " in " + reported);
      }
    }
  }
}
