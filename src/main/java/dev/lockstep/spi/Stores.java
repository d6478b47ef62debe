package dev.lockstep.spi;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.SupportsReplication;
import dev.lockstep.spi.write.SupportsLoading;
import dev.lockstep.spi.write.SupportsWrites;
import dev.lockstep.spi.write.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The source and the target, open. */
public record Stores(Store source, Store target) implements AutoCloseable {
  /** Opens both, with at most so many connections to each. */
  public static Stores open(Endpoint source, Endpoint target, int connections) {
    Connector sourceConnector = connector(source);
    Connector targetConnector = connector(target);
    return new Stores(
        sourceConnector.open(Side.SOURCE, source, connections),
        targetConnector.open(Side.TARGET, target, connections));
  }

  /** Opens one by itself. */
  public static Store open(Side side, Endpoint endpoint, int connections) {
    return connector(endpoint).open(side, endpoint, connections);
  }

  private static Connector connector(Endpoint endpoint) {
    List<String> known = new ArrayList<>();
    for (Connector connector : ServiceLoader.load(Connector.class, Stores.class.getClassLoader())) {
      if (connector.schemes().contains(endpoint.scheme())) {
        connector.library().ifPresent(library -> library.require(endpoint.scheme() + "://"));
        return connector;
      }
      known.addAll(connector.schemes());
    }
    throw new LockstepException(
        "no connector for " + endpoint.scheme() + "://. Use one of: " + String.join(", ", known));
  }

  public Store on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  public List<String> caveats() {
    return Stream.of(source, target).flatMap(store -> store.caveat().stream()).distinct().toList();
  }

  public Stores spendingFrom(BillingBudget budget) {
    supporting(SupportsBilling.class).forEach(store -> store.spendFrom(budget));
    return this;
  }

  /** Those of the two that have an ability. */
  public <T extends Store> List<T> supporting(Class<T> ability) {
    return Stream.of(source, target).filter(ability::isInstance).map(ability::cast).toList();
  }

  /** Has all later reads see the tables as of one new moment, where that holds nothing open. */
  public void freeze() {
    supporting(SupportsTimeTravel.class).forEach(SupportsTimeTravel::freeze);
  }

  /** The barrier of the engine's own replication from the source into the target. */
  public Barrier barrier() {
    return target instanceof SupportsReplication replica
        ? replica.barrierFrom(source)
        : Barrier.NONE;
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
    if (!ability.isInstance(on(side))) {
      throw new LockstepException("the " + side + " " + otherwise);
    }
    return ability.cast(on(side));
  }

  public PairDefinition describe(TablePair pair) {
    return new PairDefinition(pair, source.describe(pair.source()), target.describe(pair.target()));
  }

  @Override
  public void close() {
    try (source) {
      target.close();
    }
  }
}
