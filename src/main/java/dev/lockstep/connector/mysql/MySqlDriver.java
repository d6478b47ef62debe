package dev.lockstep.connector.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.connection.DriverAdapter;
import dev.lockstep.sql.read.BinaryProtocol;
import java.io.IOException;
import java.net.URLEncoder;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** How to connect to one side, and how to explain what it answers. */
record MySqlDriver(Side side, Endpoint endpoint) implements DriverAdapter {
  private static final int DEFAULT_PORT = 3306;

  /**
   * Nothing that the server's defaults say may change a value or cut a result short. The comments
   * are read by MySQL alone and by MariaDB alone, and keep a long list of keys on the index.
   */
  private static final String SETTINGS =
      """
      SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', sql_select_limit = 18446744073709551615,
        sql_big_selects = 1, sql_auto_is_null = 0, sql_quote_show_create = 1, lock_wait_timeout = 5, net_write_timeout = 3600,
        group_concat_max_len = 1073741824
        /*!80000 , range_optimizer_max_mem_size = 0 */
      /*!80003 , information_schema_stats_expiry = 0 */ /*M!100318 , in_predicate_conversion_threshold = 0 */
      """;

  /** A missing privilege on the server, on a database, on a table, on a column, and on a view. */
  private static final Set<Integer> DENIED = Set.of(1227, 1044, 1142, 1143, 1356);

  /** Too many connections, a lock not granted, a deadlock, a shutdown, a kill, a changed table. */
  private static final Set<Integer> PASSING =
      Set.of(1040, 1203, 1205, 1213, 1053, 1317, 1927, 1412);

  @Override
  public String url() {
    return "jdbc:mysql://%s:%d/%s"
        .formatted(
            endpoint.host(),
            endpoint.port() == 0 ? DEFAULT_PORT : endpoint.port(),
            URLEncoder.encode(endpoint.database(), UTF_8));
  }

  @Override
  public Properties properties() {
    Map<PropertyKey, String> chosen = new EnumMap<>(PropertyKey.class);
    chosen.put(PropertyKey.connectTimeout, "5000");
    // Without TLS, the default authentication needs the server's key.
    chosen.put(PropertyKey.allowPublicKeyRetrieval, "true");
    chosen.putAll(UrlOptions.of(endpoint));
    chosen.put(
        PropertyKey.USER, requireNonNullElse(endpoint.user(), System.getProperty("user.name")));
    chosen.put(
        PropertyKey.PASSWORD,
        Optional.ofNullable(endpoint.currentPassword())
            .or(() -> Optional.ofNullable(System.getenv("MYSQL_PWD")))
            .orElse(""));
    // Values must arrive as the server's own text, in UTF-8.
    chosen.put(PropertyKey.characterEncoding, "UTF-8");
    chosen.put(PropertyKey.characterSetResults, "UTF-8");
    chosen.put(PropertyKey.useServerPrepStmts, "false");
    chosen.put(PropertyKey.useCursorFetch, "false");
    chosen.put(PropertyKey.maxAllowedPacket, Integer.toString(1 << 30));
    chosen.put(PropertyKey.netTimeoutForStreamingResults, "0");
    // It would take braces in a name for a JDBC escape.
    chosen.put(PropertyKey.processEscapeCodesForPrepStmts, "false");
    chosen.put(PropertyKey.jdbcCompliantTruncation, "false");
    // A query's TINYINT(1) would be described as a BIT.
    chosen.put(PropertyKey.tinyInt1isBit, "false");
    chosen.put(PropertyKey.useLocalSessionState, "true");
    chosen.put(PropertyKey.connectionTimeZone, "UTC");
    chosen.put(PropertyKey.connectionAttributes, "program_name:lockstep");
    Properties properties = new Properties();
    chosen.forEach((key, value) -> properties.setProperty(key.getKeyName(), value));
    return properties;
  }

  @Override
  public Optional<java.sql.Driver> jdbcDriver() throws SQLException {
    return Optional.of(new NonRegisteringDriver());
  }

  @Override
  public String setUp() {
    return SETTINGS;
  }

  @Override
  public void stream(Connection connection, List<Sql> settings, Sql query, Database.RowTaker taker)
      throws SQLException {
    stream(connection, query.prepare(connection), taker);
  }

  @Override
  public Optional<BinaryProtocol> wire() {
    return Optional.of(new MySqlBinaryProtocol());
  }

  @Override
  public void cancel(Connection busy) throws SQLException {
    // Asking the connection itself would wait for the lock that its query holds.
    long id = busy.unwrap(JdbcConnection.class).getSession().getThreadId();
    try (Connection other = connect(properties())) {
      Sql.of("KILL QUERY " + id).run(other);
    }
  }

  static void stream(Connection connection, PreparedStatement statement, Database.RowTaker taker)
      throws SQLException {
    Sql.of("START TRANSACTION READ ONLY").run(connection);
    boolean finished = false;
    try {
      // The driver's sign to read one row at a time.
      statement.setFetchSize(Integer.MIN_VALUE);
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        taker.take(rows);
      }
      statement.close();
      Sql.of("COMMIT").run(connection);
      finished = true;
    } finally {
      if (!finished) {
        // Closing the result would read all the rest of it.
        connection.abort(Runnable::run);
      }
    }
  }

  static boolean isDenied(@Nullable Throwable failure) {
    return failure instanceof SQLException sql && DENIED.contains(sql.getErrorCode());
  }

  /** The errors that pass by themselves read the same each time, so a status stays steady. */
  @Override
  public LockstepException explain(SQLException thrown) {
    SQLException failure = thrown.getCause() instanceof SQLException cause ? cause : thrown;
    String state = requireNonNullElse(failure.getSQLState(), "08000");
    String said =
        String.valueOf(failure.getMessage()).lines().findFirst().orElse("").replaceAll("\\.$", "");
    String subject = "the " + side + " (" + endpoint + ")";
    if (state.startsWith("28")) {
      return new LockstepException(
          subject
              + " refused the login: "
              + said
              + ". Check the user, the password, and the host that the account allows",
          failure);
    }
    Throwable tls = ExceptionUtils.throwableOfType(failure, CertificateException.class);
    if (tls != null || said.contains("SSL")) {
      return new LockstepException(
          subject
              + ": TLS failed: "
              + (tls == null ? said : tls.getMessage())
              + ". Check ssl-mode and ssl-ca in the URL",
          failure);
    }
    if (PASSING.contains(failure.getErrorCode())) {
      return new UnavailableException(subject + " is busy: " + said + ". Try again", failure);
    }
    if (state.startsWith("08")
        || (failure.getErrorCode() == 0 && failure.getCause() instanceof IOException)) {
      return new UnavailableException(
          "cannot reach "
              + subject
              + ". Check the host and the port, and that the server is running",
          failure);
    }
    String remedy =
        switch (failure.getErrorCode()) {
          case MySqlBinaryProtocol.NO_STATEMENT_TO_SPARE ->
              ". Raise it, or use --fingerprint portable";
          case 1049 -> ". Check the database in the URL";
          case 1969, 3024 -> ". Raise the limit on a statement's time for this user";
          default ->
              isDenied(failure)
                  ? ". Grant the user that privilege; a table needs GRANT SELECT"
                  : "";
        };
    return new LockstepException(subject + ": " + said + remedy, failure);
  }
}
