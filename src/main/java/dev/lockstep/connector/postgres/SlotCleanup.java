package dev.lockstep.connector.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.replication.SessionRelease;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Removes a watch's slot and publications from one server, wherever they have ended up. */
record SlotCleanup(PostgresDriver server, String watch) {
  private static final String NO_SUCH_DATABASE = "3D000";

  /** The locator is the database's oid. */
  void remove(Optional<String> locator, Consumer<String> removed) {
    Set<String> databases =
        ask(
            database ->
                Set.copyOf(
                    database.list(
                        Sql.of(
                            "SELECT datname FROM pg_database WHERE (datname = ? OR oid::text = ?)"
                                + " AND NOT pg_is_in_recovery()",
                            configured(),
                            locator.orElse("")),
                        row -> row.getString(1))));
    for (String name : databases) {
      try (Database database = new Database(server.in(name), 1)) {
        String where = name.equals(configured()) ? "" : " in the database " + name;
        removeFrom(database, what -> removed.accept(what + where));
      }
    }
  }

  /**
   * An earlier config may have had Lockstep make its own. What is provided stays, even under those
   * names.
   */
  private PostgresCapture ownCapture(Side side, Database database) {
    Endpoint.Provided given = server.endpoint().provided();
    UnaryOperator<@Nullable String> ifClashing =
        name -> PostgresCapture.name(watch, side).equals(name) ? name : null;
    return new PostgresCapture(
        new PostgresDriver(
            side,
            server
                .endpoint()
                .with(
                    new Endpoint.Provided(
                        given.passwordFile(),
                        ifClashing.apply(given.publication()),
                        ifClashing.apply(given.slot())))),
        database,
        watch);
  }

  private void removeFrom(Database database, Consumer<String> removed) {
    PostgresCapture own = ownCapture(server.side(), database);
    SessionRelease.requireFreeSlot(watch, server.side(), () -> own.exists() && own.inUse());
    if (own.dropSlot()) {
      removed.accept("replication slot " + own.name());
    }
    // A dump of one side's schema takes its publication to the other, where it has no slot.
    for (Side side : Side.values()) {
      PostgresCapture capture = ownCapture(side, database);
      if (capture.providedPublication().isEmpty() && capture.isPublished() && !capture.exists()) {
        new Publication(database, capture.publicationName()).drop();
        removed.accept("publication " + capture.publicationName());
      }
    }
  }

  Optional<String> leftover() {
    String slot = PostgresCapture.name(watch, server.side());
    return ask(
            database ->
                database.list(
                    Sql.of("SELECT database FROM pg_replication_slots WHERE slot_name = ?", slot),
                    row -> row.getString(1)))
        .stream()
        .filter(database -> !slot.equals(server.endpoint().provided().slot()))
        .findFirst()
        .map(
            database ->
                "the slot %s belongs to the database %s, where this watch is not known to have run. If it is this watch's, run there: SELECT pg_drop_replication_slot('%1$s'); DROP PUBLICATION %1$s"
                    .formatted(slot, database));
  }

  /** A URL with no database stands for the one that is named like the user. */
  private String configured() {
    Endpoint endpoint = server.endpoint();
    return endpoint.database().isEmpty()
        ? requireNonNullElse(endpoint.user(), System.getProperty("user.name"))
        : endpoint.database();
  }

  /** Asks about the whole server, even if the URL's database has been renamed or dropped. */
  private <T> T ask(Function<Database, T> question) {
    try (Database database = new Database(server, 1)) {
      return question.apply(database);
    } catch (LockstepException failure) {
      if (!(failure.getCause() instanceof SQLException sql
          && NO_SUCH_DATABASE.equals(sql.getSQLState()))) {
        throw failure;
      }
    }
    try (Database database = new Database(server.in("postgres"), 1)) {
      return question.apply(database);
    }
  }
}
