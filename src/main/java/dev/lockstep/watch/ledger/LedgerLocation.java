package dev.lockstep.watch.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.zip.CRC32;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;

/** Where a ledger is kept, and all in which the two databases differ. */
public sealed interface LedgerLocation {
  String url();

  String driver();

  Properties properties();

  /** Starts a transaction that no other such transaction overlaps. */
  String begin();

  /** A query that has a row if the table in its parameter exists. */
  String findTable();

  /** An entry's identity, as it is stored. */
  String stored(String identity);

  /**
   * SQL for a JSON text that has the whole key of the finding {@code f}, and is short if it can be.
   */
  String keyHolder();

  LockstepException explain(SQLException failure);

  /** A SQLite file, with the settings of its connections. */
  record InFile(Path file, String settings) implements LedgerLocation {
    @Override
    public String url() {
      return "jdbc:sqlite:" + file.toUri() + "?" + settings;
    }

    @Override
    public String driver() {
      return "org.sqlite.JDBC";
    }

    @Override
    public Properties properties() {
      return new Properties();
    }

    @Override
    public String begin() {
      return "BEGIN IMMEDIATE";
    }

    @Override
    public String findTable() {
      return "SELECT 1 FROM sqlite_master WHERE name = ?";
    }

    @Override
    public String stored(String identity) {
      return identity;
    }

    @Override
    public String keyHolder() {
      return "f.identity";
    }

    @Override
    public LockstepException explain(SQLException failure) {
      return new LockstepException(
          "cannot use the ledger "
              + file
              + ": "
              + failure.getMessage()
              + ". Check the folder's permissions and free space",
          failure);
    }

    @Override
    public String toString() {
      return file.toString();
    }
  }

  /** A watch's own schema in a PostgreSQL database. */
  record OnServer(Endpoint server, String watch) implements LedgerLocation {
    /** An index entry holds about 2,700 bytes. */
    private static final int MAX_IDENTITY = 600;

    String schema() {
      return "lockstep_" + watch.toLowerCase(Locale.ROOT).replace('-', '_');
    }

    /** The two numbers that name an advisory lock of this watch. */
    String lock(String purpose) {
      return number(schema()) + ", " + number(purpose);
    }

    private static long number(String text) {
      CRC32 sum = new CRC32();
      sum.update(text.getBytes(UTF_8));
      return sum.getValue() >> 1;
    }

    @Override
    public String url() {
      return "jdbc:postgresql://"
          + server.host()
          + (server.port() == 0 ? "" : ":" + server.port())
          + "/"
          + URLEncoder.encode(server.database(), UTF_8);
    }

    @Override
    public String driver() {
      return "org.postgresql.Driver";
    }

    @Override
    public Properties properties() {
      Properties properties = new Properties();
      properties.putAll(
          Map.of(
              "connectTimeout",
              "5",
              "socketTimeout",
              "60",
              "tcpKeepAlive",
              "true",
              "ApplicationName",
              "lockstep ledger",
              // So that the locks of a machine that has vanished go too.
              "options",
              "-c tcp_keepalives_idle=15 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3"));
      properties.putAll(server.options());
      properties.setProperty("currentSchema", schema());
      // It would put a finding and its resolution in one statement, which the server refuses.
      properties.setProperty("reWriteBatchedInserts", "false");
      Optional.ofNullable(server.user()).ifPresent(user -> properties.setProperty("user", user));
      Optional.ofNullable(server.currentPassword())
          .or(() -> Optional.ofNullable(System.getenv("PGPASSWORD")).filter(not(String::isEmpty)))
          .ifPresent(password -> properties.setProperty("password", password));
      return properties;
    }

    @Override
    public String begin() {
      return "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock("
          + lock("transaction")
          + ")";
    }

    @Override
    public String findTable() {
      return "SELECT 1 FROM pg_tables WHERE schemaname = '" + schema() + "' AND tablename = ?";
    }

    @Override
    public String stored(String identity) {
      return identity.length() <= MAX_IDENTITY
          ? identity
          : identity.substring(0, MAX_IDENTITY) + DigestUtils.sha256Hex(identity);
    }

    @Override
    public String keyHolder() {
      // A stored identity that was cut does not end as JSON does.
      return "CASE WHEN f.identity LIKE '%}' THEN f.identity ELSE f.body END";
    }

    @Override
    public LockstepException explain(SQLException failure) {
      return String.valueOf(failure.getSQLState()).matches("08(?!004)...|57P..")
          ? new UnavailableException(
              "cannot reach the ledger ("
                  + server
                  + "). Check the host and the port, and that the server is running",
              failure)
          : new LockstepException(
              "cannot use the ledger (%s): %s. Check the login, and that it may create the schema %s"
                  .formatted(
                      server, StringUtils.substringBefore(failure.getMessage(), "\n"), schema()),
              failure);
    }

    @Override
    public String toString() {
      return "the schema " + schema() + " of " + server;
    }
  }
}
