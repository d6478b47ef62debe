package dev.lockstep.connector.mysql;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.Digests;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.StoredText;
import dev.lockstep.model.TableName;
import dev.lockstep.model.WriteCount;
import dev.lockstep.model.schema.Aspect;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.sql.connection.Database;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What a watch needs of a binlog. It keeps nothing on the server. */
final class MySqlCapture implements ChangeCapture {
  /** The binlog shows nearly every change of definition at once, so the stamps need not. */
  private static final long STAMP_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final String PARTITION_BY = " PARTITION BY ";

  private final MySqlDriver server;
  private final Database database;
  private final MySqlCatalog catalog;
  private final WriteCounters counters;
  private final DdlCounters ddl;
  private final Map<TableName, String> stamps = new HashMap<>();

  /** Among many tables, each one's creation time and id when it was stamped. */
  private Map<TableName, String> versions = Map.of();

  /**
   * The definitions of the partitioned tables when they were stamped. The stream leaves their
   * partitions to the stamps.
   */
  private final Map<TableName, String> partitioned = new HashMap<>();

  /** The same, as they were stamped the time before. */
  private final Map<TableName, String> formerlyPartitioned = new HashMap<>();

  private long freshUntil = System.nanoTime();

  MySqlCapture(MySqlDriver server, Database database, MySqlCatalog catalog) {
    this.server = server;
    this.database = database;
    this.catalog = catalog;
    this.counters = new WriteCounters(database);
    this.ddl = new DdlCounters(database);
  }

  @Override
  public Optional<String> absence(List<TableName> tables) {
    return new BinlogChecks(server, database).absence();
  }

  @Override
  public AdminScript adminScript(List<Projection> tables) {
    return new BinlogChecks(server, database)
        .adminScript(tables.stream().map(table -> table.table().name().schema()).collect(toSet()));
  }

  @Override
  public List<DoctorAdvice> examine(List<Projection> tables, boolean trusted) {
    List<DoctorAdvice> advice =
        new BinlogChecks(server, database)
            .run(tables.stream().map(table -> table.table().name().schema()).collect(toSet()));
    List<TableName> names = new ArrayList<>();
    for (Projection table : tables) {
      String obstacle = obstacle(table, definition(table));
      if (obstacle == null) {
        names.add(table.table().name());
      } else {
        advice.add(
            DoctorAdvice.of(
                DoctorAdvice.Level.WARNING,
                "%s on the %s will be swept, not streamed: %s",
                table.table().name(),
                server.side(),
                obstacle));
      }
    }
    counters.refreshIds();
    counters.refreshSettings();
    if (!trusted && !counters.count(names).keySet().containsAll(names)) {
      advice.add(
          DoctorAdvice.of(
              DoctorAdvice.Level.WARNING,
              "a write under sql_log_bin = 0 would leave no trace that Lockstep can read on the %s,"
                  + " so a verdict is as of the last sweep, and cutover waits for a fresh one. Turn"
                  + " on performance_schema, and grant PROCESS and SELECT ON performance_schema.*;"
                  + " or give this side trust-log: true",
              server.side()));
    }
    return advice;
  }

  @Override
  public Set<TableName> sweptOnly(List<Projection> tables) {
    return tables.stream()
        .filter(table -> obstacle(table, definition(table)) != null)
        .map(table -> table.table().name())
        .collect(toSet());
  }

  @Override
  public boolean canBeBypassed() {
    return true;
  }

  @Override
  public Map<TableName, WriteCount> countWrites(Collection<TableName> tables) {
    return counters.count(tables);
  }

  @Override
  public void expireStamps() {
    counters.expire();
    freshUntil = System.nanoTime();
  }

  @Override
  public Map<TableName, Following> follow(List<Projection> tables) {
    Map<TableName, Following> following = new HashMap<>();
    for (Projection table : tables) {
      String definition = definition(table);
      following.merge(
          table.table().name(),
          obstacle(table, definition) != null
              ? Following.SWEPT_ONLY
              : !cascadesIn(table.table().name(), definition).isEmpty()
                  ? Following.PARTLY
                  : Following.STREAMED,
          (one, other) -> one == Following.SWEPT_ONLY ? one : other);
    }
    return following;
  }

  @Override
  public List<SchemaObject> unloggedCascades(TableName table) {
    return cascadesIn(table, catalog.showCreate(table));
  }

  /** A foreign key's traits are its rules that change rows. */
  private static List<SchemaObject> cascadesIn(TableName table, String definition) {
    return new CreateTable(table, definition)
        .objects().stream()
            .filter(object -> object.aspect() == Aspect.FOREIGN_KEY && !object.traits().isEmpty())
            .toList();
  }

  private String definition(Projection table) {
    return catalog.definition(table.table().name());
  }

  private static @Nullable String obstacle(Projection table, String definition) {
    if (!definition.matches("(?s).*\\n\\) ENGINE=(InnoDB|ROCKSDB)\\b.*")) {
      return "it is a view, or its engine has no transactions";
    }
    if (definition.contains("WITH SYSTEM VERSIONING")) {
      return "the binlog mixes its rows with their history";
    }
    if (table.table().columns().stream()
        .anyMatch(
            column -> column.declared().matches(".*/\\* (mariadb-5.3|5.5 binary format) \\*/"))) {
      return "it holds times in an old format. Run ALTER TABLE ... FORCE";
    }
    boolean keyed =
        table.keyIsUnique()
            && table.keyFields().stream()
                .map(Projection.Field::column)
                .noneMatch(
                    column ->
                        column.nullable()
                            || column.generatedAs() != null
                            || !BinlogValueDecoder.showsEveryValue(column));
    return keyed ? null : "it has no unique key that the binlog shows. Give it a primary key";
  }

  @Override
  public Map<TableName, String> stamps(Collection<TableName> tables) {
    if (System.nanoTime() - freshUntil >= 0
        || partitioned.entrySet().stream()
            .anyMatch(
                known ->
                    catalog
                        .table(known.getKey())
                        .filter(table -> table.definition().equals(known.getValue()))
                        .isEmpty())) {
      dropOutdatedStamps(tables);
      counters.refreshSettings();
      freshUntil = System.nanoTime() + STAMP_NANOS;
    }
    Map<TableName, String> found = new HashMap<>();
    for (TableName name : tables) {
      Stream.ofNullable(stamps.computeIfAbsent(name, this::stamp))
          .forEach(stamp -> found.put(name, stamp));
    }
    return found;
  }

  private void dropOutdatedStamps(Collection<TableName> tables) {
    if (tables.size() < MySqlCatalog.MANY_TABLES) {
      stamps.clear();
      counters.refreshIds();
    } else if (ddl.mayHaveChanged(counters.hasIds())) {
      try {
        counters.refreshIds();
        Map<TableName, String> before = versions;
        versions =
            catalog.settledCreationTimes(tables).entrySet().stream()
                .collect(
                    toMap(
                        Map.Entry::getKey,
                        table -> table.getValue() + " " + counters.id(table.getKey())));
        stamps
            .keySet()
            .removeIf(
                name -> !before.containsKey(name) || !before.get(name).equals(versions.get(name)));
      } catch (LockstepException failure) {
        ddl.forget();
        throw failure;
      }
    }
    stamps.keySet().removeAll(partitioned.keySet());
    formerlyPartitioned.putAll(partitioned);
    partitioned.clear();
  }

  /** MariaDB's ids do not show a column that was dropped and added again past the binlog. */
  @Override
  public Map<TableName, Partitions> partitions(List<TableName> tables, boolean trusted) {
    Map<TableName, Partitions> found = new HashMap<>();
    tables.forEach(
        table -> partitionsOf(table, trusted).ifPresent(parts -> found.put(table, parts)));
    return found;
  }

  private Optional<Partitions> partitionsOf(TableName name, boolean trusted) {
    String definition = partitioned.get(name);
    if (definition == null || (!trusted && ServerVersion.of(database).mariaDb())) {
      return Optional.empty();
    }
    List<SchemaObject> objects =
        new CreateTable(name, definition)
            .objects().stream().filter(object -> object.aspect() == Aspect.PARTITION).toList();
    return PartitionBounds.parse(objects, partition -> counters.id(name, partition))
        .map(
            bounded ->
                new Partitions(
                    Digests.sha256(
                        List.of(
                            StringUtils.substringBeforeLast(definition, PARTITION_BY),
                            objects.get(0).definition())),
                    bounded));
  }

  private @Nullable String stamp(TableName name) {
    Optional<MySqlCatalog.Table> found = catalog.table(name);
    found
        .filter(table -> table.definition().contains(PARTITION_BY))
        .ifPresent(
            table -> {
              partitioned.put(name, table.definition());
              // The ids may have been read just before the partition came.
              if (!formerlyPartitioned
                  .getOrDefault(name, table.definition())
                  .equals(table.definition())) {
                counters.refreshIds();
              }
            });
    return found
        .map(
            table ->
                table.definition().isEmpty()
                    ? StoredText.ofColumns(
                        catalog.columns(name, table).stream()
                            .map(MySqlCatalog.Stored::column)
                            .toList())
                    : table.definition() + table.created())
        .map(definition -> Digests.sha256(List.of(definition, counters.id(name))))
        .orElse(null);
  }
}
