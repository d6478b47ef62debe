package dev.lockstep.connector.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The publication and the replication slot of one watch on one side. Those that Lockstep makes
 * share a name. One that an administrator has provided is only read.
 */
final class PostgresCapture implements ChangeCapture {
  /**
   * The slot's state.
   *
   * @param here whether it belongs to this database
   * @param lost whether the server has given up on it, as past {@code max_slot_wal_keep_size}
   * @param usable whether it lasts, and decodes as Lockstep reads
   * @param reader the name of the application that is reading it, if one is
   * @param written the end of the server's log
   */
  record Slot(
      boolean here,
      boolean usable,
      @Nullable String reader,
      boolean active,
      boolean lost,
      long confirmed,
      long written,
      long held) {}

  private static final String SLOT =
      """
      SELECT database IS NOT DISTINCT FROM current_database() AS here, active,
        plugin IS NOT DISTINCT FROM 'pgoutput' AND NOT temporary AND NOT two_phase AS usable,
        (SELECT application_name FROM pg_stat_activity WHERE pid = active_pid) AS reader,
        wal_status IS NOT DISTINCT FROM 'lost' AS lost,
             confirmed_flush_lsn - '0/0' AS confirmed, restart_lsn - '0/0' AS restart,
        CASE WHEN pg_is_in_recovery() THEN restart_lsn ELSE pg_current_wal_insert_lsn() END - '0/0' AS written
      FROM pg_replication_slots WHERE slot_name = ?
      """;

  private final PostgresDriver server;
  private final Database database;
  private final String watch;
  private final String name;
  private final String publicationName;
  private final Publication publication;
  private final @Nullable ProvidedPublication provided;

  PostgresCapture(PostgresDriver server, Database database, String watch) {
    Endpoint.Provided given = server.endpoint().provided();
    this.server = server;
    this.database = database;
    this.watch = watch;
    this.name = requireNonNullElse(given.slot(), name(watch, server.side()));
    this.publicationName = requireNonNullElse(given.publication(), name(watch, server.side()));
    this.publication = new Publication(database, publicationName);
    this.provided =
        given.publication() == null ? null : new ProvidedPublication(database, publicationName);
  }

  /** It holds the side because slots are named per server, and one server may hold both sides. */
  static String name(String watch, Side side) {
    return "lockstep_" + watch.toLowerCase(Locale.ROOT).replace('-', '_') + "_" + side;
  }

  /** The slot's. */
  String name() {
    return name;
  }

  String publicationName() {
    return publicationName;
  }

  boolean hasProvidedSlot() {
    return server.endpoint().provided().slot() != null;
  }

  Optional<ProvidedPublication> providedPublication() {
    return Optional.ofNullable(provided);
  }

  boolean isPublished() {
    return publication.exists();
  }

  Optional<Slot> slot() {
    return database
        .list(
            Sql.of(SLOT, name),
            row ->
                new Slot(
                    row.getBoolean("here"),
                    row.getBoolean("usable"),
                    row.getString("reader"),
                    row.getBoolean("active"),
                    row.getBoolean("lost"),
                    row.getLong("confirmed"),
                    row.getLong("written"),
                    row.getLong("restart") == 0
                        ? 0
                        : row.getLong("written") - row.getLong("restart")))
        .stream()
        .findFirst();
  }

  @Override
  public Optional<String> absence(List<TableName> tables) {
    return new CaptureChecks(server, database, this).absence(tables);
  }

  @Override
  public List<DoctorAdvice> examine(List<Projection> tables, boolean trusted) {
    return new CaptureChecks(server, database, this).run(tables);
  }

  @Override
  public AdminScript adminScript(List<Projection> tables) {
    return new CaptureScript(
            database,
            this,
            name(watch, server.side()).replaceFirst("^lockstep", "dba"),
            server.side())
        .of(tables);
  }

  @Override
  public Set<TableName> sweptOnly(List<Projection> tables) {
    return Publishability.of(database, tables).entrySet().stream()
        .filter(table -> table.getValue().obstacle() != null)
        .map(Map.Entry::getKey)
        .collect(toSet());
  }

  @Override
  public boolean inUse() {
    return slot().filter(Slot::active).isPresent();
  }

  @Override
  public OptionalLong heldBytes() {
    return slot().filter(Slot::here).stream().mapToLong(Slot::held).findFirst();
  }

  @Override
  public boolean exists() {
    return slot().filter(Slot::here).isPresent();
  }

  /** A slot cannot decode changes from before its publication, so it must be the younger. */
  @Override
  public void start() {
    boolean published = publication.exists();
    if (!published && provided != null) {
      dropSlot();
      throw notProvided("publication " + publicationName);
    } else if (hasProvidedSlot()
        && slot().filter(slot -> slot.here() && slot.usable() && !slot.lost()).isEmpty()) {
      throw notProvided("slot " + name);
    } else if (!published || slot().filter(Slot::lost).isPresent()) {
      dropSlot();
    }
    if (!published) {
      publication.create();
    }
    if (!exists()) {
      database.execute(
          Sql.of(
              "SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0; SET LOCAL"
                  + " client_connection_check_interval = '1s'"),
          Sql.of("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", name));
    }
  }

  @Override
  public Map<TableName, Following> follow(List<Projection> tables) {
    Set<TableName> allowed =
        Publishability.of(database, tables).entrySet().stream()
            .filter(
                table ->
                    provided == null
                        ? table.getValue().allowed()
                        : table.getValue().obstacle() == null)
            .map(Map.Entry::getKey)
            .collect(toCollection(HashSet::new));
    Set<TableName> settled;
    if (provided == null) {
      settled = publication.keep(allowed);
    } else {
      allowed.removeAll(provided.gaps(List.copyOf(allowed)).keySet());
      settled = provided.settled(stamps(allowed));
    }
    Map<TableName, Following> following = new HashMap<>();
    for (Projection table : tables) {
      TableName each = table.table().name();
      following.put(
          each,
          !allowed.contains(each)
              ? Following.SWEPT_ONLY
              : settled.contains(each) ? Following.STREAMED : Following.JOINING);
    }
    return following;
  }

  @Override
  public Map<TableName, String> stamps(Collection<TableName> tables) {
    Map<TableName, String> own = publication.stamps(List.copyOf(tables));
    String version = providedVersion();
    return version.isEmpty()
        ? own
        : own.entrySet().stream()
            .collect(toMap(Map.Entry::getKey, each -> each.getValue() + version));
  }

  private String providedVersion() {
    return provided == null ? "" : "/" + provided.version();
  }

  private LockstepException notProvided(String what) {
    return new LockstepException(
        "the %s has no usable %s, which Lockstep was told to read and will not make. See lockstep doctor --sql"
            .formatted(server.side(), what));
  }

  @Override
  public Map<TableName, Partitions> partitions(List<TableName> tables, boolean trusted) {
    Map<TableName, Partitions> found = new HashMap<>();
    publication
        .partitioned(tables)
        .forEach(
            table ->
                publication
                    .partitions(table)
                    .ifPresent(
                        parts ->
                            found.put(
                                table,
                                new Partitions(
                                    parts.rest() + providedVersion(), parts.bounded()))));
    return found;
  }

  @Override
  public void release() {
    database.list(
        Sql.of(
            "SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE"
                + " slot_name = ? AND active",
            name),
        row -> true);
    skipBacklog();
  }

  /** Has the stream go on from now, with a gap. */
  void skipBacklog() {
    if (hasProvidedSlot()) {
      database.execute(Sql.of("SELECT pg_replication_slot_advance(?, pg_current_wal_lsn())", name));
    } else {
      dropSlot();
    }
  }

  @Override
  public Optional<String> locator() {
    return Optional.of(
        database.one(
            Sql.of("SELECT oid FROM pg_database WHERE datname = current_database()"),
            row -> row.getString(1)));
  }

  @Override
  public void remove(Optional<String> locator, Consumer<String> removed) {
    new SlotCleanup(server, watch).remove(locator, removed);
  }

  @Override
  public Optional<String> leftover() {
    return new SlotCleanup(server, watch).leftover();
  }

  @CanIgnoreReturnValue
  boolean dropSlot() {
    boolean exists = !hasProvidedSlot() && exists();
    if (exists) {
      database.execute(Sql.of("SELECT pg_drop_replication_slot(?)", name));
    }
    return exists;
  }
}
