package dev.lockstep.model.spec;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A source table and its copy. Its fields are a stored format.
 *
 * @param byWildcard whether a whole schema was asked for, so that either table may be absent
 */
public record TablePair(
    TableName source, TableName target, Scope scope, boolean byWildcard, Sharding sharding)
    implements Serializable {

  /** Begins the target's schema, and the id, of a copy that is loaded beside another target. */
  public static final String BESIDE = "bigquery:";

  /**
   * Where the rows lie. A side that is one table on the only server has no shards.
   *
   * @param split whether other pairs have the rest of the source's rows
   */
  public record Sharding(List<Shard> source, List<Shard> target, boolean split)
      implements Serializable {
    public static final Sharding NONE = new Sharding(List.of(), List.of(), false);
  }

  /** One shard of the source and one of the target, as a plain pair between two servers. */
  public record Leg(int sourceServer, int targetServer, TablePair pair) {}

  /** Format 1 has no shards. */
  public TablePair {
    sharding = requireNonNullElse(sharding, Sharding.NONE);
  }

  public TablePair(TableName source, TableName target, Scope scope, boolean byWildcard) {
    this(source, target, scope, byWildcard, Sharding.NONE);
  }

  /** The names are enough, and a watch hashes thousands of pairs on every look. */
  @Override
  public int hashCode() {
    return 31 * source.hashCode() + target.hashCode();
  }

  /** The name under which the pair is reported. */
  public String id() {
    if (!sharding.split()) {
      return (isBeside(target) ? BESIDE : "") + source;
    }
    List<String> servers = scope.transforms().target().servers();
    return source + " -> " + (servers.isEmpty() ? "" : String.join(",", servers) + ":") + target;
  }

  public static boolean isBeside(TableName target) {
    return target.schema().startsWith(BESIDE);
  }

  /** For a side that has shards or is a query, it is only a name. */
  public TableName on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  /** There is at least one. */
  public List<Shard> shards(Side side) {
    List<Shard> listed = side == Side.SOURCE ? sharding.source() : sharding.target();
    return listed.isEmpty() ? List.of(Shard.whole(on(side))) : listed;
  }

  /** The tables on one of a side's servers that hold its rows. */
  public Stream<TableName> tablesOn(Side side, int server) {
    return shards(side).stream()
        .filter(shard -> shard.server() == server)
        .flatMap(shard -> shard.tables().stream());
  }

  /** Those of them whose changes can be told to belong to its rows, as a query's cannot. */
  public List<TableName> streamedOn(Side side, int server) {
    return scope.transforms().on(side).query() == null
        ? tablesOn(side, server).toList()
        : List.of();
  }

  /** Whether each side is one table, and is read as it is stored. */
  public boolean isPlain() {
    return sharding.equals(Sharding.NONE)
        && !scope.transforms().hasSql()
        && scope.transforms().latestBy().isEmpty();
  }

  public boolean hasSeveralShards() {
    return sharding.source().size() > 1 || sharding.target().size() > 1;
  }

  public List<Leg> legs() {
    return shards(Side.SOURCE).stream()
        .flatMap(
            from ->
                shards(Side.TARGET).stream()
                    .map(
                        to ->
                            new Leg(
                                from.server(),
                                to.server(),
                                new TablePair(from.table(), to.table(), scope, byWildcard))))
        .toList();
  }

  public TablePair with(Scope newScope) {
    return new TablePair(source, target, newScope, byWildcard, sharding);
  }

  public TablePair with(Sharding newSharding) {
    return new TablePair(source, target, scope, byWildcard, newSharding);
  }
}
