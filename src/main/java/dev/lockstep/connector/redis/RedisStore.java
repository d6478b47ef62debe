package dev.lockstep.connector.redis;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.result.KeyMismatch;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.HostNames;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.SupportsKeyspaces;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.SupportsReplication;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/**
 * A deployment of Redis. Its tables are its databases, and its positions are times by its clock.
 */
final class RedisStore implements SupportsKeyspaces, SupportsReplication {
  private final Deployment deployment;
  private final NumberedDatabases databases;

  RedisStore(Deployment deployment) {
    this.deployment = deployment;
    this.databases = new NumberedDatabases(deployment);
  }

  @Override
  public List<Entry> tables() {
    return databases.list();
  }

  @Override
  public String identity() {
    return "redis " + deployment.layout().readers().stream().map(this::identity).sorted().toList();
  }

  /** A user who may not ask for the process's id leaves only the address to go by. */
  private String identity(NodeAddress node) {
    try {
      return deployment.link(node).info("server").getOrDefault("run_id", node.toString());
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException refused) {
      return HostNames.resolved(node.host()) + ":" + node.port();
    }
  }

  @Override
  public String defaultSchema() {
    return "";
  }

  @Override
  public TableSchema describe(TableName table) {
    List<List<String>> key = List.of(List.of(Keyspace.KEY));
    return new TableSchema(
        table,
        List.of(
            column(Keyspace.KEY, "bytes", Kind.TEXT),
            column(KeyMismatch.VALUE, "bytes", Kind.TEXT),
            column(KeyMismatch.EXPIRY, "timestamp", Kind.TIMESTAMP_WITH_ZONE)),
        key,
        key,
        0,
        true);
  }

  private static Column column(String name, String type, Kind kind) {
    return new Column(
        name,
        Type.scalar(type, "redis " + type, kind, Type.UNLIMITED, Type.UNLIMITED),
        !name.equals(Keyspace.KEY),
        null,
        null,
        null);
  }

  @Override
  public Keyspace keyspace(Store target, TablePair pair, Keyspace.Options options) {
    if (!(target instanceof RedisStore other)) {
      throw onlyKeys();
    }
    return new RedisKeyspace(
        Map.of(
            Side.SOURCE,
            new CallPipeline.End(deployment, NumberedDatabases.number(pair.source())),
            Side.TARGET,
            new CallPipeline.End(other.deployment, NumberedDatabases.number(pair.target()))),
        KeyPatterns.parse(pair.scope().sourceFilter().where()),
        options);
  }

  @Override
  public Position position() {
    return new Position(deployment.clock());
  }

  @Override
  public Instant now() {
    return Instant.EPOCH.plus(deployment.clock(), ChronoUnit.MICROS);
  }

  @Override
  public ChangeCapture capture(String watch) {
    return new RedisCapture(deployment, databases);
  }

  @Override
  public Barrier barrierFrom(Store source) {
    return source instanceof RedisStore other
        ? new OffsetBarrier(other.deployment, deployment)
        : Barrier.NONE;
  }

  @Override
  public TableReader reader(Projection projection) {
    throw onlyKeys();
  }

  @Override
  public void observe(Observer observer) {}

  private static LockstepException onlyKeys() {
    return new LockstepException(
        "Redis is compared only with Redis, by lockstep redis or lockstep watch");
  }

  @Override
  public void close() {
    deployment.close();
  }
}
