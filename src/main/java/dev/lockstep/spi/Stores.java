package dev.lockstep.spi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.derived.PairDescriber;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.shard.ServerGroup;
import dev.lockstep.spi.shard.ShardedBarrier;
import dev.lockstep.spi.shard.ShardedReader;
import dev.lockstep.spi.write.SupportsLoading;
import dev.lockstep.spi.write.SupportsWrites;
import dev.lockstep.spi.write.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.stream.Stream;

/** The source and the target, open. */
public record Stores(Store source, Store target) implements AutoCloseable {
  /** Opens both, with at most so many connections to each. */
  public static Stores open(Endpoint source, Endpoint target, int connections) {
    // Neither is opened unless both have a connector.
    Stream.of(source, target).forEach(Stores::connector);
    return new Stores(
        open(Side.SOURCE, source, connections), open(Side.TARGET, target, connections));
  }

  /** Opens one by itself. */
  public static Store open(Side side, Endpoint endpoint, int connections) {
    return endpoint.shards().isEmpty()
        ? connector(endpoint).open(side, endpoint, connections)
        : new ServerGroup(
            endpoint.servers().stream().map(server -> open(side, server, connections)).toList(),
            endpoint.shards().stream().map(Endpoint.Server::name).toList());
  }

  @CanIgnoreReturnValue
  private static Connector connector(Endpoint endpoint) {
    List<String> known = new ArrayList<>();
    for (Connector connector : ServiceLoader.load(Connector.class, Stores.class.getClassLoader())) {
      if (connector.schemes().contains(endpoint.scheme())) {
        connector
            .library()
            .ifPresent(
                library ->
                    library.require(endpoint.isFile() ? "a data file" : endpoint.scheme() + "://"));
        return connector;
      }
      known.addAll(connector.schemes());
    }
    throw new LockstepException(
        "no connector for %s://. Use one of: %s. For SQLite and others, give the driver's URL, as in jdbc:sqlite:shop.db"
            .formatted(endpoint.scheme(), String.join(", ", known)));
  }

  public Store on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  /** Each of a side's servers by itself. */
  public List<Store> servers(Side side) {
    return on(side) instanceof ServerGroup group ? group.servers() : List.of(on(side));
  }

  /** One server of each side. They are closed with these stores. */
  public Stores between(int sourceServer, int targetServer) {
    return new Stores(
        servers(Side.SOURCE).get(sourceServer), servers(Side.TARGET).get(targetServer));
  }

  private Stream<Store> allServers() {
    return Stream.of(Side.values()).flatMap(side -> servers(side).stream());
  }

  /** Reads one side of a pair, whichever shards it has. */
  public TableReader reader(Side side, Projection projection) {
    List<Derivation.ShardTable> shards = projection.table().madeBy().shards();
    return shards.isEmpty()
        ? on(side).reader(projection)
        : new ShardedReader(
            shards.stream()
                .map(each -> servers(side).get(each.shard().server()).reader(projection.of(each)))
                .toList(),
            shards.stream().map(each -> each.shard().label()).toList());
  }

  /** One for each shard of one side of a pair. Fails if its differences cannot be explained. */
  public List<TableInspector> inspectors(Side side, Projection projection) {
    List<Derivation.ShardTable> shards = projection.table().madeBy().shards();
    return shards.isEmpty()
        ? List.of(profiler(side).inspector(projection))
        : shards.stream()
            .map(
                each ->
                    only(side, each.shard().server()).profiler(side).inspector(projection.of(each)))
            .toList();
  }

  /** These stores, with one of a side's servers in place of them all. */
  public Stores only(Side side, int server) {
    Store one = servers(side).get(server);
    return side == Side.SOURCE ? new Stores(one, target) : new Stores(source, one);
  }

  public List<String> caveats() {
    return allServers().flatMap(store -> store.caveat().stream()).distinct().toList();
  }

  public Stores spendingFrom(BillingBudget budget) {
    supporting(SupportsBilling.class).forEach(store -> store.spendFrom(budget));
    return this;
  }

  /** The servers that have an ability. */
  public <T extends Store> List<T> supporting(Class<T> ability) {
    return allServers().filter(ability::isInstance).map(ability::cast).toList();
  }

  /** Has all later reads see the tables as of one new moment, where that holds nothing open. */
  public void freeze() {
    supporting(SupportsTimeTravel.class).forEach(SupportsTimeTravel::freeze);
  }

  /** The barrier of the engine's own replication from the source into the target. */
  public Barrier barrier() {
    return new ShardedBarrier(this);
  }

  /** Empty for a pair of tables that hold rows. */
  public Optional<Keyspace> keyspace(TablePair pair, Keyspace.Options options) {
    return source instanceof SupportsKeyspaces keys
        ? Optional.of(keys.keyspace(target, pair, options))
        : Optional.empty();
  }

  /** Fails if the side cannot be written. */
  public SupportsWrites writable(Side side) {
    return require(
        side,
        SupportsWrites.class,
        "can be compared and summarized, but repairs, result tables and --custom-eq need"
            + " PostgreSQL, MySQL, BigQuery or DuckDB");
  }

  /** Fails if the side's differences cannot be explained. */
  public Profiler profiler(Side side) {
    return require(side, SupportsProfiling.class, "can only be compared").profiler();
  }

  /** Fails if the target cannot be loaded. */
  public Warehouse warehouse() {
    return require(Side.TARGET, SupportsLoading.class, "cannot be loaded. Only BigQuery can")
        .warehouse();
  }

  /** Fails if the side keeps no history. */
  public SupportsTimeTravel withHistory(Side side) {
    return require(
        side,
        SupportsTimeTravel.class,
        "keeps no history: only a table in BigQuery can be read as of a time. Leave the snapshot"
            + " out");
  }

  private <T extends Store> T require(Side side, Class<T> ability, String otherwise) {
    if (on(side) instanceof ServerGroup) {
      throw ServerGroup.needsOneServer();
    } else if (!ability.isInstance(on(side))) {
      throw new LockstepException("the " + side + " " + otherwise);
    }
    return ability.cast(on(side));
  }

  /**
   * Describes these pairs as they are now, many to a query where it can, and any other when it is
   * asked for.
   */
  public Function<TablePair, PairDefinition> describeAll(Collection<TablePair> pairs) {
    List<TablePair> plain = pairs.stream().filter(TablePair::isPlain).toList();
    Function<Side, Map<TableName, TableSchema>> read =
        side ->
            plain.size() < 2
                ? Map.of()
                : on(side)
                    .describeAll(plain.stream().map(pair -> pair.on(side)).distinct().toList());
    Map<TableName, TableSchema> sources = read.apply(Side.SOURCE);
    Map<TableName, TableSchema> targets = read.apply(Side.TARGET);
    return pair ->
        pair.isPlain() && sources.containsKey(pair.source()) && targets.containsKey(pair.target())
            ? new PairDefinition(pair, sources.get(pair.source()), targets.get(pair.target()))
            : describe(pair);
  }

  public PairDefinition describe(TablePair pair) {
    return PairDescriber.describe(this, pair);
  }

  @Override
  public void close() {
    try (source) {
      target.close();
    }
  }
}
