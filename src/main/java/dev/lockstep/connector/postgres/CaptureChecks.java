package dev.lockstep.connector.postgres;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.spi.replication.DoctorAdvice.Level;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** The doctor's checks of one side: can it be streamed, and without harm? */
final class CaptureChecks {
  private static final int OLDEST_VERSION = 14;

  private static final String SETTINGS =
      """
      SELECT current_setting('server_version_num')::int / 10000 AS version,
             current_setting('wal_level') AS wal_level, current_setting('synchronous_standby_names') AS standbys,
             current_setting('max_slot_wal_keep_size') = '-1' AS unbounded,

             current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots) AS free_slots,
             current_setting('max_wal_senders')::int - (SELECT count(*) FROM pg_stat_replication)
               - (SELECT count(*) FROM pg_replication_slots WHERE NOT active AND slot_name <> ?) AS free_senders,
             has_database_privilege(current_database(), 'CREATE') AS may_create,
             quote_ident(current_user) AS role, quote_ident(current_database()) AS database
      """;

  private static final String ACCESS =
"""
SELECT pg_is_in_recovery() AS standby, current_setting('transaction_read_only')::boolean AS read_only, quote_ident(current_user) AS role,
  EXISTS (SELECT FROM wanted WHERE has_table_privilege(oid, 'INSERT, UPDATE, DELETE')) AS writes
""";

  private record Settings(
      int version,
      String walLevel,
      String standbys,
      boolean unbounded,
      int freeSlots,
      int freeSenders,
      boolean mayCreate,
      String role,
      String database) {}

  private final PostgresDriver server;
  private final Side side;
  private final Database database;
  private final PostgresCapture capture;
  private final Hosting hosting;
  private final List<DoctorAdvice> advice = new ArrayList<>();

  CaptureChecks(PostgresDriver server, Database database, PostgresCapture capture) {
    this.server = server;
    this.side = server.side();
    this.database = database;
    this.capture = capture;
    this.hosting = Hosting.of(database);
  }

  /** An account that may neither write the tables nor stream is taken to be meant that way. */
  Optional<String> absence(List<TableName> tables) {
    // A source that has been frozen for its cut-over keeps the stream that it had.
    boolean streamed = capture.exists();
    return database.one(
        PostgresCatalog.about(tables, ACCESS),
        row -> {
          if (row.getBoolean("standby")) {
            return Optional.of("it is a standby");
          } else if (row.getBoolean("read_only") && !streamed) {
            return Optional.of("default_transaction_read_only is on for its user");
          }
          return row.getBoolean("writes")
                  || capture.providedPublication().isPresent()
                  || mayStream()
              ? Optional.empty()
              : Optional.of(
                  "its user may only read. For a stream, run "
                      + hosting.grantReplication(row.getString("role"))
                      + ", and then lockstep doctor");
        });
  }

  private boolean mayStream() {
    try {
      server.connectForReplication().close();
      return true;
    } catch (SQLException refused) {
      return !Set.of("42501", "28000").contains(refused.getSQLState());
    }
  }

  List<DoctorAdvice> run(List<Projection> tables) {
    Settings settings =
        database.one(
            Sql.of(SETTINGS, capture.name()),
            row ->
                new Settings(
                    row.getInt("version"),
                    row.getString("wal_level"),
                    row.getString("standbys"),
                    row.getBoolean("unbounded"),
                    row.getInt("free_slots"),
                    row.getInt("free_senders"),
                    row.getBoolean("may_create"),
                    row.getString("role"),
                    row.getString("database")));
    if (settings.version() < OLDEST_VERSION) {
      add(
          Level.ERROR,
          "the %s is PostgreSQL %d, and watch needs %d or newer. Upgrade it",
          side,
          settings.version(),
          OLDEST_VERSION);
    } else {
      add(Level.OK, "the %s is PostgreSQL %d at %s", side, settings.version(), server.endpoint());
      checkSettings(settings);
      checkSlot(settings);
      checkTables(settings, tables);
    }
    return advice;
  }

  private void checkSettings(Settings settings) {
    if (!settings.walLevel().equals("logical")) {
      add(
          Level.ERROR,
          "the %s has wal_level = %s. %s; or give it stream: false",
          side,
          settings.walLevel(),
          hosting.enableLogicalDecoding());
    }
    try {
      SynchronousStandbys.requireLeftOut(side, settings.standbys());
    } catch (LockstepException harm) {
      add(Level.ERROR, "%s", harm.getMessage());
    }
    if (settings.unbounded()) {
      add(
          Level.WARNING,
          "the %s has no max_slot_wal_keep_size, so a stopped watch keeps WAL until the disk is"
              + " full. Set one (%s), and %s when you are done",
          side,
          hosting.setting("max_slot_wal_keep_size", hosting == Hosting.OWN ? "'20GB'" : "20480"),
          capture.hasProvidedSlot() ? "have the slot dropped" : "run lockstep reset");
    }
  }

  private void checkSlot(Settings settings) {
    Optional<PostgresCapture.Slot> slot = capture.slot();
    if (capture.hasProvidedSlot()) {
      checkProvidedSlot(slot);
    } else if (slot.isEmpty()) {
      add(Level.CREATE, "replication slot %s on the %s", capture.name(), side);
      if (settings.freeSlots() < 1) {
        add(
            Level.ERROR,
            "the %s has no free replication slot. Raise max_replication_slots, and restart it",
            side);
      } else if (settings.freeSlots() == 1) {
        add(
            Level.WARNING,
            "watch would take the %s's last replication slot, and a subscription needs spare ones"
                + " to copy a table. Raise max_replication_slots",
            side);
      }
    } else if (!slot.get().here()) {
      add(
          Level.ERROR,
          "the slot %s on the %s belongs to another database. Give this watch another name",
          capture.name(),
          side);
    } else if (slot.get().lost()) {
      add(
          Level.NOTE,
          "the %s has given up the WAL of slot %s, so watch will make it anew and sweep every"
              + " table",
          side,
          capture.name());
    }
    if (slot.filter(PostgresCapture.Slot::active).isPresent()) {
      return;
    }
    if (settings.freeSenders() < 1) {
      add(
          Level.ERROR,
          "the %s has no WAL sender to spare beside those that its other slots need. Raise"
              + " max_wal_senders, and restart it",
          side);
      return;
    }
    try {
      server.connectForReplication().close();
    } catch (SQLException refused) {
      add(
          Level.ERROR,
          "%s",
          "42501".equals(refused.getSQLState())
              ? "the user may not stream from the "
                  + side
                  + ". Run "
                  + hosting.grantReplication(settings.role())
              : server.explain(refused).getMessage());
    }
  }

  private void checkProvidedSlot(Optional<PostgresCapture.Slot> found) {
    String fault =
        found
            .map(
                slot ->
                    !slot.here() || !slot.usable()
                        ? "is not a lasting slot of pgoutput in this database, without two_phase."
                            + " Name another"
                        : slot.lost()
                            ? "has lost its WAL. See lockstep doctor --sql"
                            : slot.active()
                                    && !PostgresDriver.APPLICATION_NAME.equals(slot.reader())
                                ? "is being read by another program, which would lose the changes"
                                    + " that Lockstep took. Give Lockstep a slot of its own"
                                : "")
            .orElse("does not exist. See lockstep doctor --sql");
    add(
        fault.isEmpty() ? Level.OK : Level.ERROR,
        "the slot %s on the %s %s",
        capture.name(),
        side,
        fault.isEmpty() ? "is provided, and will be read and never dropped" : fault);
  }

  private void checkProvidedPublication(ProvidedPublication publication, List<TableName> tables) {
    Map<TableName, String> gaps = publication.gaps(tables);
    if (!capture.isPublished()) {
      add(
          Level.ERROR,
          "the publication %s on the %s does not exist. See lockstep doctor --sql",
          capture.publicationName(),
          side);
    } else if (gaps.isEmpty()) {
      add(
          Level.OK,
          "the publication %s on the %s is provided, and carries every row and column of the tables"
              + " that are streamed",
          capture.publicationName(),
          side);
    } else {
      gaps.forEach(
          (table, why) ->
              add(
                  Level.ERROR,
                  "the publication %s on the %s does not carry all of %s: %s",
                  capture.publicationName(),
                  side,
                  table,
                  why));
    }
  }

  private void checkTables(Settings settings, List<Projection> tables) {
    List<TableName> published = new ArrayList<>();
    Optional<ProvidedPublication> provided = capture.providedPublication();
    Publishability.of(database, tables)
        .forEach(
            (table, publishability) -> {
              if (publishability.obstacle() != null) {
                add(
                    Level.WARNING,
                    "%s on the %s will be swept, not published: %s",
                    table,
                    side,
                    publishability.obstacle());
              } else if (!publishability.owned() && provided.isEmpty()) {
                add(
                    Level.ERROR,
                    "only the owner of %s may publish it on the %s. Have an administrator run what"
                        + " lockstep doctor --sql prints, or GRANT %s TO %s",
                    table,
                    side,
                    publishability.owner(),
                    settings.role());
              } else {
                published.add(table);
              }
            });
    if (provided.isPresent()) {
      checkProvidedPublication(provided.get(), published);
      return;
    } else if (!capture.isPublished()) {
      add(
          Level.CREATE,
          "publication %s on the %s, for %s",
          capture.publicationName(),
          side,
          published.isEmpty()
              ? "no table"
              : StringUtils.abbreviate(StringUtils.join(published, ", "), 2000));
      if (!settings.mayCreate()) {
        add(
            Level.ERROR,
            "the user may not create a publication on the %s. Run GRANT CREATE ON DATABASE %s TO"
                + " %s",
            side,
            settings.database(),
            settings.role());
      }
    }
    if (!published.isEmpty()) {
      add(Level.NOTE, "a published table cannot be made UNLOGGED");
      add(
          Level.NOTE,
          "if a published table on the %s loses its primary key, its updates fail until watch"
              + " unpublishes it. Set REPLICA IDENTITY FULL before you drop a primary key",
          side);
    }
  }

  private void add(Level level, String format, Object... arguments) {
    advice.add(DoctorAdvice.of(level, format, arguments));
  }
}
