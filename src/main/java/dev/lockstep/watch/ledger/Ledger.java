package dev.lockstep.watch.ledger;

import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.model.spec.RowSlice;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.JsonRecords;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * One connection to a watch's ledger, for use by one thread at a time.
 *
 * <p>The ledger is the database that holds a watch's findings, its status and its orders for
 * sweeps. It outlives the job, does not roll back with a checkpoint, and is how other processes
 * talk to the job. Only {@code reset} removes it.
 */
public final class Ledger implements AutoCloseable {
  /** A running job writes its status every second. One that is older than this says nothing. */
  public static final Duration STALE_AFTER = Duration.ofSeconds(10);

  /** Nothing writes a status while the job is being deployed. */
  private static final Duration LONGEST_START = Duration.ofMinutes(5);

  private static final int FORMAT = 2;

  private static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE IF NOT EXISTS watch (format INTEGER NOT NULL, name TEXT NOT NULL, scope"
              + " TEXT NOT NULL, request BIGINT NOT NULL)",
          """
          CREATE TABLE IF NOT EXISTS entries (type TEXT NOT NULL, identity TEXT NOT NULL, table_name TEXT NOT NULL,
            state TEXT NOT NULL, body TEXT NOT NULL, written_at BIGINT NOT NULL, PRIMARY KEY (type, identity))\
          """,
          "CREATE INDEX IF NOT EXISTS entries_by_table ON entries (type, state, table_name)",
          Outbox.TABLE);

  private static final int EXPIRED_AT_ONCE = 10_000;

  private static final String ROSTER = "roster";

  /** It is read often, and seldom changes. */
  private Map.Entry<String, Roster> lastRoster = Map.entry("", Roster.EMPTY);

  private final String name;
  private final LedgerConnection database;

  private Ledger(LedgerLocation place, String name) {
    this.name = name;
    this.database = new LedgerConnection(place);
  }

  public static LedgerLocation inFile(Path file) {
    return new LedgerLocation.InFile(
        file, "journal_mode=WAL&synchronous=NORMAL&busy_timeout=20000");
  }

  /** Opens the ledger of the watch with this name, and creates it if need be. */
  public static Ledger open(LedgerLocation place, String name) {
    return open(place, name, true).orElseThrow();
  }

  /** Opens it only if it is there. */
  public static Optional<Ledger> find(LedgerLocation place, String name) {
    return place instanceof LedgerLocation.InFile in && !Files.exists(in.file())
        ? Optional.empty()
        : open(place, name, false);
  }

  private static Optional<Ledger> open(LedgerLocation place, String name, boolean create) {
    Ledger ledger = new Ledger(place, name);
    try {
      if (!ledger.database.has("watch")) {
        if (!create) {
          ledger.close();
          return Optional.empty();
        }
        ledger.create();
      }
      // Only a watch that starts brings the ledger up to date, as an older one may still be
      // running.
      if (ledger.check() < FORMAT && create) {
        ledger.upgrade();
      }
      return Optional.of(ledger);
    } catch (LockstepException refused) {
      ledger.close();
      throw refused;
    }
  }

  private void create() {
    database.transact(
        () -> {
          database.create(SCHEMA);
          return database.query(
              "INSERT INTO watch SELECT ?, ?, '', 0 WHERE NOT EXISTS (SELECT 1 FROM watch)",
              row -> true,
              FORMAT,
              name);
        });
  }

  /** Format 1 has no outbox. */
  private void upgrade() {
    database.transact(
        () -> {
          database.run(Outbox.TABLE);
          return database.query("UPDATE watch SET format = ?", row -> true, FORMAT);
        });
  }

  /** Returns its format. */
  private int check() {
    int format = database.query("SELECT format FROM watch", row -> row.getInt(1)).get(0);
    database.requireKnown(format, FORMAT);
    String owner = database.query("SELECT name FROM watch", row -> row.getString(1)).get(0);
    if (!owner.equals(name)) {
      throw new LockstepException(
          "%s holds the state of the watch '%s'. Give '%s' %s"
              .formatted(
                  database.place,
                  owner,
                  name,
                  database.place instanceof LedgerLocation.InFile
                      ? "a state-dir of its own"
                      : "another name"));
    }
    return format;
  }

  /** Shows on a server that the watch is running, for as long as this connection lasts. */
  public void attend() {
    if (database.place instanceof LedgerLocation.OnServer server) {
      database.run(
          "SELECT pg_advisory_lock_shared("
              + server.lock("running")
              + ") WHERE NOT EXISTS ("
              + attendants(server)
              + " AND pid = pg_backend_pid())");
    }
  }

  /** Whether any connection to a server is attending. */
  public boolean isAttended() {
    return database.place instanceof LedgerLocation.OnServer server
        && !database.query(attendants(server), row -> true).isEmpty();
  }

  private static String attendants(LedgerLocation.OnServer server) {
    return "SELECT 1 FROM pg_locks JOIN pg_database d ON d.oid = database WHERE locktype ="
        + " 'advisory' AND datname = current_database() AND (classid, objid) = ("
        + server.lock("running")
        + ")";
  }

  /** When the last status was written, or 0. */
  public long reportedAt() {
    return database
        .query(
            "SELECT coalesce(max(written_at), 0) FROM entries WHERE type = 'status'",
            row -> row.getLong(1))
        .get(0);
  }

  /** The last status, withdrawn if it is stale. */
  public WatchStatus status(long now) {
    return database
        .query(
            "SELECT body, written_at FROM entries WHERE type = 'status'",
            row -> {
              WatchStatus status = JsonRecords.readStatus(row.getString(1));
              Reason obstacle = status.obstacle();
              boolean starting =
                  obstacle != null
                      && (obstacle.code() == Reason.Code.STARTING
                          || obstacle.code() == Reason.Code.STREAM_STARTING);
              return Math.abs(now - row.getLong(2))
                      > (starting ? LONGEST_START : STALE_AFTER).toMillis()
                  ? status.withdrawn(
                      Reason.Code.NOT_REPORTING.saying("watch has stopped reporting"))
                  : status;
            })
        .stream()
        .findFirst()
        .orElse(new WatchStatus(List.of(), Reason.STARTING));
  }

  /** Takes back the last status, so that an earlier run's verdict is not read as this one's. */
  public WatchStatus withdrawStatus(Reason why, long now) {
    WatchStatus withdrawn = status(now).withdrawn(why);
    write(LedgerEntry.of(withdrawn, name, now));
    return withdrawn;
  }

  /** What the verdicts are about, as the last watch to start put it. */
  public String scope() {
    return database.query("SELECT scope FROM watch", row -> row.getString(1)).get(0);
  }

  public void setScope(String scope) {
    database.run("UPDATE watch SET scope = ?", scope);
  }

  public List<Finding> openFindings(String table) {
    return database.query(
        "SELECT body, written_at FROM entries WHERE type = 'finding' AND state = 'open' AND"
            + " table_name = ?",
        row ->
            JsonRecords.readFinding(row.getString(1))
                .withTime(Instant.ofEpochMilli(row.getLong(2))),
        table);
  }

  /** How many findings are open, for each table that has any. */
  public Map<String, Long> openCounts() {
    return database
        .query(
            "SELECT table_name, count(*) FROM entries WHERE type = 'finding' AND state = 'open'"
                + " GROUP BY 1",
            row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** The last word on the row or the schema that a finding is about. Empty if there is none. */
  public Optional<Finding.State> stateOf(Finding finding) {
    return database
        .query(
            "SELECT state FROM entries WHERE type = 'finding' AND identity = ?",
            row -> EnumSpelling.parse(Finding.State.class, row.getString(1)),
            findings().idOf(finding, name))
        .stream()
        .findFirst();
  }

  public Outbox outbox(Outbox.Output output) {
    return new Outbox(database, output);
  }

  /** Those that stand. Format 1 left a withdrawn one among them, with the token 0. */
  public List<SweepOrder> sweepOrders() {
    return database.query(
        "SELECT table_name, body, state FROM entries WHERE type = 'sweep' AND state IN ('routine',"
            + " 'needed')",
        row ->
            new SweepOrder(
                row.getString(1),
                Long.parseLong(StringUtils.substringBefore(row.getString(2), ' ')),
                row.getString(3).equals("routine"),
                row.getString(2).contains(" ")
                    ? LedgerEntry.fromJson(
                        StringUtils.substringAfter(row.getString(2), ' '), RowSlice.class)
                    : null));
  }

  /**
   * The roster, without the tables that were adopted under another config than the one with this
   * scope.
   */
  public Roster roster(String scope) {
    String stored = memo(ROSTER);
    if (!stored.equals(lastRoster.getKey())) {
      lastRoster =
          Map.entry(
              stored, stored.isEmpty() ? Roster.EMPTY : LedgerEntry.fromJson(stored, Roster.class));
    }
    Roster roster = lastRoster.getValue();
    return roster.scope().equals(scope) ? roster : new Roster(scope, List.of(), roster.cascades());
  }

  public void setRoster(Roster roster) {
    putMemo(ROSTER, LedgerEntry.toJson(roster));
  }

  /**
   * Asks for a verdict that covers everything committed until now. Requests are numbered from the
   * clock, so that they keep rising even if the ledger is lost and the checkpoints are not.
   */
  public long request(long now) {
    return database
        .query(
            "UPDATE watch SET request = CASE WHEN request < ? THEN ? ELSE request + 1 END RETURNING"
                + " request",
            row -> row.getLong(1),
            now,
            now)
        .get(0);
  }

  public long newestRequest() {
    return database.query("SELECT request FROM watch", row -> row.getLong(1)).get(0);
  }

  public FindingQueries findings() {
    return new FindingQueries(database);
  }

  public StatusHistory history() {
    return new StatusHistory(database);
  }

  /** Keeps a word under a name, until it is replaced. */
  public void putMemo(String what, String word) {
    write(LedgerEntry.memo(what, word));
  }

  /** Empty if nothing is kept. */
  public String memo(String what) {
    return String.join(
        "",
        database.query(
            "SELECT body FROM entries WHERE type = 'memo' AND identity = ?",
            row -> row.getString(1),
            what));
  }

  public void write(LedgerEntry entry) {
    database.run(LedgerEntry.UPSERT, entry.values(database.place).toArray());
  }

  /**
   * Writes entries in one transaction, in their order. Those that are announced also go to the
   * outboxes, unless the ledger held the very same finding already.
   */
  public void write(
      List<LedgerEntry> entries, BitSet announced, Set<Outbox.Output> outputs, long now) {
    database.transact(
        () -> {
          int[] changed =
              database.batch(
                  LedgerEntry.UPSERT,
                  entries.stream().map(entry -> entry.values(database.place)).toList());
          List<LedgerEntry> news =
              announced.stream().filter(i -> changed[i] != 0).mapToObj(entries::get).toList();
          if (!news.isEmpty()) {
            outputs.forEach(output -> outbox(output).add(news, now));
          }
          return true;
        });
  }

  /**
   * Deletes resolved findings and history from before this time. It takes a limited number, so that
   * the job's own writes never wait long, and says whether more may be left.
   */
  @CanIgnoreReturnValue
  public boolean expire(long before) {
    findings().dropLapsedAcknowledgements();
    Stream.of(Outbox.Output.values()).map(this::outbox).forEach(Outbox::dropSuperseded);
    database.run("DELETE FROM entries WHERE type = 'history' AND written_at < ?", before);
    String old = "type = 'finding' AND state = 'resolved' AND written_at < ?";
    return database
            .query(
                "DELETE FROM entries WHERE "
                    + old
                    + " AND identity IN (SELECT identity FROM entries WHERE "
                    + old
                    + " LIMIT ?) RETURNING 1",
                row -> true,
                before,
                before,
                EXPIRED_AT_ONCE)
            .size()
        == EXPIRED_AT_ONCE;
  }

  /** Deletes what is left open of every other table than these. */
  public void keepOnly(Set<String> tables) {
    String live = "(type = 'sweep' OR (type = 'finding' AND state = 'open'))";
    database
        .query("SELECT DISTINCT table_name FROM entries WHERE " + live, row -> row.getString(1))
        .stream()
        .filter(table -> !tables.contains(table))
        .forEach(
            table ->
                database.run("DELETE FROM entries WHERE " + live + " AND table_name = ?", table));
  }

  /** Removes a ledger from its server. The ledger of loads stays, and with it the schema. */
  public void drop() {
    database.run("DROP TABLE outbox, entries, watch");
    if (database.place instanceof LedgerLocation.OnServer server
        && database
            .query("SELECT 1 FROM pg_tables WHERE schemaname = ?", row -> true, server.schema())
            .isEmpty()) {
      database.run("DROP SCHEMA " + server.schema());
    }
  }

  @Override
  public void close() {
    database.close();
  }
}
