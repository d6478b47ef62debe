package dev.lockstep.ledger;

import dev.lockstep.model.Finding;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Status;
import dev.lockstep.model.SweepOrder;
import dev.lockstep.report.JsonRecords;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One connection to a watch's ledger, for use by one thread at a time. */
public final class Ledger implements AutoCloseable {
  /** A running job writes its status every second. One that is older than this says nothing. */
  public static final Duration STALE_AFTER = Duration.ofSeconds(10);

  private static final int FORMAT = 1;

  private static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE IF NOT EXISTS watch (format INTEGER NOT NULL, name TEXT NOT NULL, scope"
              + " TEXT NOT NULL, request BIGINT NOT NULL)",
          """
          CREATE TABLE IF NOT EXISTS entries (type TEXT NOT NULL, identity TEXT NOT NULL, table_name TEXT NOT NULL,
            state TEXT NOT NULL, body TEXT NOT NULL, written_at BIGINT NOT NULL, PRIMARY KEY (type, identity))\
          """,
          "CREATE INDEX IF NOT EXISTS entries_by_table ON entries (type, state, table_name)");

  @FunctionalInterface
  private interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private final Path file;
  private final String name;
  private final Connection connection;

  private Ledger(Path file, String name) {
    this.file = file;
    this.name = name;
    try {
      this.connection = DriverManager.getConnection(url(file));
    } catch (SQLException failure) {
      throw failed(failure);
    }
  }

  public static String url(Path file) {
    return "jdbc:sqlite:"
        + file.toUri()
        + "?journal_mode=WAL&synchronous=NORMAL&busy_timeout=20000";
  }

  /** Opens the ledger of the watch with this name, and creates it if need be. */
  public static Ledger open(Path file, String name) {
    Ledger ledger = new Ledger(file, name);
    try {
      ledger.prepare();
      return ledger;
    } catch (LockstepException refused) {
      ledger.close();
      throw refused;
    }
  }

  private void prepare() {
    SCHEMA.forEach(this::run);
    if (query("SELECT 1 FROM watch", row -> true).isEmpty()) {
      run(
          "INSERT INTO watch SELECT ?, ?, '', 0 WHERE NOT EXISTS (SELECT 1 FROM watch)",
          FORMAT,
          name);
    }
    int format = query("SELECT format FROM watch", row -> row.getInt(1)).get(0);
    if (format > FORMAT) {
      throw new LockstepException(
          "the ledger %s has format %d, and this Lockstep knows up to %d. Use a newer Lockstep"
              .formatted(file, format, FORMAT));
    }
    String owner = query("SELECT name FROM watch", row -> row.getString(1)).get(0);
    if (!owner.equals(name)) {
      throw new LockstepException(
          "%s holds the state of the watch '%s'. Give '%s' a state-dir of its own"
              .formatted(file.getParent(), owner, name));
    }
  }

  /** The last status, withdrawn if it is stale. */
  public Status status(long now) {
    return query(
            "SELECT body, written_at FROM entries WHERE type = 'status'",
            row -> {
              Status status = JsonRecords.readStatus(row.getString(1));
              return Math.abs(now - row.getLong(2)) > STALE_AFTER.toMillis()
                  ? status.withdrawn("watch has stopped reporting")
                  : status;
            })
        .stream()
        .findFirst()
        .orElse(new Status(List.of(), "starting"));
  }

  /** Takes back the last status, so that an earlier run's verdict is not read as this one's. */
  public Status withdrawStatus(String why, long now) {
    Status withdrawn = status(now).withdrawn(why);
    try (PreparedStatement upsert = connection.prepareStatement(Entry.UPSERT)) {
      Entry.of(withdrawn, name, now).bind(upsert);
      upsert.executeUpdate();
      return withdrawn;
    } catch (SQLException failure) {
      throw failed(failure);
    }
  }

  /** What the verdicts are about, as the last watch to start put it. */
  public String scope() {
    return query("SELECT scope FROM watch", row -> row.getString(1)).get(0);
  }

  public void setScope(String scope) {
    run("UPDATE watch SET scope = ?", scope);
  }

  public List<Finding> openFindings(String table) {
    return query(
        "SELECT body FROM entries WHERE type = 'finding' AND state = 'open' AND table_name = ?"
            + " ",
        row -> JsonRecords.readFinding(row.getString(1)),
        table);
  }

  public List<SweepOrder> sweepOrders() {
    return query(
        "SELECT table_name, body, state FROM entries WHERE type = 'sweep'",
        row ->
            new SweepOrder(
                row.getString(1),
                Long.parseLong(row.getString(2)),
                row.getString(3).equals("routine")));
  }

  /**
   * Asks for a verdict that covers everything committed until now. Requests are numbered from the
   * clock, so that they keep rising even if the ledger is lost and the checkpoints are not.
   */
  public long request(long now) {
    return query(
            "UPDATE watch SET request = max(request + 1, ?) RETURNING request",
            row -> row.getLong(1),
            now)
        .get(0);
  }

  public long newestRequest() {
    return query("SELECT request FROM watch", row -> row.getLong(1)).get(0);
  }

  private void run(String sql, Object... parameters) {
    query(sql, row -> true, parameters);
  }

  private <T> List<T> query(String sql, RowMapper<T> mapper, Object... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<T> mapped = new ArrayList<>();
      if (statement.execute()) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          mapped.add(mapper.map(rows));
        }
      }
      return mapped;
    } catch (SQLException failure) {
      throw failed(failure);
    }
  }

  private LockstepException failed(SQLException failure) {
    return new LockstepException(
        "cannot use the ledger "
            + file
            + ": "
            + failure.getMessage()
            + ". Check the folder's permissions and free space",
        failure);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException failure) {
      throw failed(failure);
    }
  }
}
