package dev.lockstep.watch.ledger;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lockstep.load.LoadLog;
import dev.lockstep.load.LoadRange;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LoadProgress;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.spi.Checksum;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The ledger of loads and of bytes billed. It outlives a watch's reset, and every call is a
 * transaction on a connection of its own.
 */
public final class LoadLedger implements LoadLog {

  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE tables (name TEXT PRIMARY KEY, owner TEXT, source TEXT, key_order TEXT,"
              + " bounded BOOLEAN, migbq_mark TEXT, jobs_paid_until BIGINT NOT NULL DEFAULT 0)",
          """
          CREATE TABLE ranges (name TEXT NOT NULL, number INTEGER NOT NULL, lower TEXT, upper TEXT NOT NULL,
            row_count BIGINT NOT NULL, key_sum BIGINT, checked_at BIGINT NOT NULL, attempt INTEGER NOT NULL,
            pending_step TEXT, pending_job_id TEXT, job_id TEXT, error TEXT, PRIMARY KEY (name, number))\
          """,
          "CREATE TABLE standings (id TEXT PRIMARY KEY, applied BIGINT NOT NULL, obstacle TEXT)",
          "CREATE TABLE billed (minute BIGINT PRIMARY KEY, bytes BIGINT NOT NULL)");

  private final LedgerLocation place;

  /** The connections that hold locks on a server. A lock ends with its connection. */
  private final Set<LedgerConnection> locks = new HashSet<>();

  /** The file is created on first use. */
  public LoadLedger(Path file) {
    this(new LedgerLocation.InFile(file, "synchronous=FULL&busy_timeout=60000"));
  }

  public LoadLedger(LedgerLocation place) {
    this.place = place;
  }

  @CanIgnoreReturnValue
  <T> T transact(Function<LedgerConnection, T> work) {
    try (LedgerConnection database = new LedgerConnection(place)) {
      return database.transact(
          () -> {
            prepare(database);
            requireLocksHeld();
            return work.apply(database);
          });
    }
  }

  private void prepare(LedgerConnection database) {
    boolean file = place instanceof LedgerLocation.InFile;
    int format =
        file || database.has("loads")
            ? database
                .query(
                    file ? "PRAGMA user_version" : "SELECT format FROM loads", row -> row.getInt(1))
                .get(0)
            : 0;
    database.requireKnown(format, FORMAT);
    if (format == 0) {
      database.create(SCHEMA);
      database.run(
          (file ? "PRAGMA user_version = %d" : "CREATE TABLE loads AS SELECT %d AS format")
              .formatted(FORMAT));
    }
  }

  /**
   * Takes the right to load a table, in a ledger on a server, and returns what gives it up. Empty
   * if another still has it when patience runs out.
   */
  public Optional<Runnable> lock(String table, Duration patience) {
    LedgerConnection holder = new LedgerConnection(place);
    String attempt =
        "SELECT pg_try_advisory_lock("
            + ((LedgerLocation.OnServer) place).lock("load " + table)
            + ")";
    if (!Failsafe.with(
            RetryPolicy.<Boolean>builder()
                .handleResult(false)
                .abortOn(failure -> true)
                .withDelay(Duration.ofMillis(100))
                .withMaxRetries((int) (patience.toMillis() / 100))
                .build())
        .get(() -> holder.query(attempt, row -> row.getBoolean(1)).get(0))) {
      holder.close();
      return Optional.empty();
    }
    synchronized (locks) {
      locks.add(holder);
    }
    return Optional.of(
        () -> {
          synchronized (locks) {
            locks.remove(holder);
            holder.close();
          }
        });
  }

  private void requireLocksHeld() {
    synchronized (locks) {
      for (LedgerConnection holder : locks) {
        if (!holder.isConnected()) {
          throw new LockstepException(
              "the ledger's connection was cut, so another command may be loading the table. Try"
                  + " again");
        }
        holder.run("SELECT 1");
      }
    }
  }

  @Override
  public Optional<Takeover> takeover(String table) {
    return transact(
            database ->
                database.query(
                    "SELECT owner, source, key_order, bounded, migbq_mark FROM tables WHERE name ="
                        + " ?",
                    row ->
                        new Takeover(
                            row.getString(1),
                            row.getString(2),
                            row.getString(3),
                            row.getBoolean(4),
                            row.getString(5)),
                    table))
        .stream()
        .findFirst();
  }

  @Override
  public void begin(String table, Takeover takeover, List<LoadRange> ranges) {
    transact(
        database -> {
          database.run("INSERT INTO tables (name) VALUES (?) ON CONFLICT DO NOTHING", table);
          database.run(
              "UPDATE tables SET owner = ?, source = ?, key_order = ?, bounded = ?, migbq_mark = ?"
                  + " WHERE name = ?",
              takeover.owner(),
              takeover.source(),
              takeover.order(),
              takeover.bounded(),
              takeover.migbqMark(),
              table);
          database.run("DELETE FROM ranges WHERE name = ?", table);
          ranges.forEach(range -> write(database, table, range));
          return true;
        });
  }

  @Override
  public List<LoadRange> ranges(String table) {
    return transact(
        database ->
            database.query(
                "SELECT * FROM ranges WHERE name = ? ORDER BY number", LoadLedger::read, table));
  }

  @Override
  public void save(String table, List<LoadRange> written, List<LoadRange> deleted) {
    transact(
        database -> {
          deleted.forEach(
              range ->
                  database.run(
                      "DELETE FROM ranges WHERE name = ? AND number = ?", table, range.number()));
          written.forEach(range -> write(database, table, range));
          return true;
        });
  }

  private static void write(LedgerConnection database, String table, LoadRange range) {
    database.run("DELETE FROM ranges WHERE name = ? AND number = ?", table, range.number());
    LoadRange.Order pending = range.pending();
    database.run(
        "INSERT INTO ranges VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        table,
        range.number(),
        json(range.keys().lower()),
        json(range.keys().upper()),
        range.rows(),
        range.seen() == null ? null : range.seen().sum(),
        range.checkedAt(),
        range.attempt(),
        pending == null ? null : EnumSpelling.of(pending.step()),
        pending == null ? null : pending.jobId(),
        range.jobId(),
        range.error());
  }

  private static LoadRange read(ResultSet row) throws SQLException {
    String step = row.getString("pending_step");
    return new LoadRange(
        row.getInt("number"),
        new KeyRange(key(row.getString("lower")), key(row.getString("upper"))),
        row.getLong("row_count"),
        row.getObject("key_sum") == null
            ? null
            : new Checksum(row.getLong("row_count"), row.getLong("key_sum")),
        row.getLong("checked_at"),
        row.getInt("attempt"),
        step == null
            ? null
            : new LoadRange.Order(
                EnumSpelling.parse(LoadRange.Step.class, step), row.getString("pending_job_id")),
        row.getString("job_id"),
        row.getString("error"));
  }

  private static @Nullable String json(@Nullable Key key) {
    return key == null ? null : JSON.valueToTree(key.parts()).toString();
  }

  private static @Nullable Key key(@Nullable String json) throws SQLException {
    try {
      return json == null ? null : Key.of(JSON.readValue(json, String[].class));
    } catch (JsonProcessingException damaged) {
      throw new SQLException("a range's bound is damaged", damaged);
    }
  }

  @Override
  public long payForJob(String table, long now, long millis) {
    return transact(
            database ->
                database.query(
                    "UPDATE tables SET jobs_paid_until = CASE WHEN jobs_paid_until > ? THEN"
                        + " jobs_paid_until ELSE ? END + ? WHERE name = ? RETURNING"
                        + " jobs_paid_until",
                    row -> row.getLong(1),
                    now,
                    now,
                    millis,
                    table))
        .get(0);
  }

  /** By the pair's id. */
  public Map<String, LoadProgress> progressByTable() {
    return transact(
            database ->
                database.query(
                    "SELECT id, applied, obstacle FROM standings",
                    row ->
                        Map.entry(
                            row.getString(1),
                            new LoadProgress(new Position(row.getLong(2)), row.getString(3)))))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public void setProgress(String id, LoadProgress standing) {
    transact(
        database ->
            database.query(
                "INSERT INTO standings VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET applied ="
                    + " excluded.applied, obstacle = excluded.obstacle",
                row -> true,
                id,
                standing.applied().offset(),
                standing.obstacle()));
  }
}
