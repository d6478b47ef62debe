package dev.lockstep.connector.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.connection.DriverAdapter;
import dev.lockstep.sql.read.BinaryProtocol;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGProperty;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** How to connect to one side, and how to explain what it answers. */
record PostgresDriver(Side side, Endpoint endpoint) implements DriverAdapter {
  static final String APPLICATION_NAME = "lockstep";
  private static final int DEFAULT_PORT = 5432;

  /**
   * Queries and the stream run under the same settings, so they print every value alike. Row
   * security is off so that a policy that would hide rows is an error and not a smaller table.
   */
  private static final String SETTINGS =
      """
      SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'; SET IntervalStyle = 'postgres';
      SET extra_float_digits = 3; SET bytea_output = 'hex'; SET lc_monetary = 'C';
      SET row_security = off; SET jit = off; SET lock_timeout = '5s'; SET synchronous_commit = local
      """;

  @Override
  public Optional<java.sql.Driver> jdbcDriver() {
    return Optional.of(new org.postgresql.Driver());
  }

  @Override
  public String setUp() {
    return SETTINGS;
  }

  @Override
  public void stream(Connection connection, List<Sql> settings, Sql query, Database.RowTaker taker)
      throws SQLException {
    new PostgresCursor(this, false).read(connection, settings, query, taker);
  }

  @Override
  public Optional<BinaryProtocol> wire() {
    return Optional.of(new PostgresBinaryProtocol(this));
  }

  @Override
  public void cancel(Connection busy) throws SQLException {
    busy.unwrap(PGConnection.class).cancelQuery();
  }

  Connection connectForReplication() throws SQLException {
    Properties properties = properties();
    PGProperty.REPLICATION.set(properties, "database");
    PGProperty.PREFER_QUERY_MODE.set(properties, "simple");
    properties.remove(PGProperty.MAX_RESULT_BUFFER.getName());
    return connect(properties);
  }

  /** The same server and login, for another of its databases. */
  PostgresDriver in(String database) {
    return new PostgresDriver(
        side, endpoint.at(endpoint.host(), endpoint.port(), database, endpoint.options()));
  }

  private int port() {
    return endpoint.port() == 0 ? DEFAULT_PORT : endpoint.port();
  }

  @Override
  public String url() {
    return "jdbc:postgresql://"
        + endpoint.host()
        + ":"
        + port()
        + "/"
        + URLEncoder.encode(endpoint.database(), UTF_8);
  }

  @Override
  public Properties properties() {
    Properties properties = new Properties();
    PGProperty.CONNECT_TIMEOUT.set(properties, 5);
    PGProperty.LOGIN_TIMEOUT.set(properties, 15);
    PGProperty.CANCEL_SIGNAL_TIMEOUT.set(properties, 2);
    PGProperty.TCP_KEEP_ALIVE.set(properties, true);
    properties.putAll(endpoint.options());
    PGProperty.USER.set(properties, endpoint.user());
    // Given none, the driver looks in .pgpass.
    PGProperty.PASSWORD.set(
        properties,
        Optional.ofNullable(endpoint.currentPassword())
            .orElseGet(() -> StringUtils.defaultIfEmpty(System.getenv("PGPASSWORD"), null)));
    PGProperty.APPLICATION_NAME.set(properties, APPLICATION_NAME);
    PGProperty.ASSUME_MIN_SERVER_VERSION.set(properties, "14");
    // Values must arrive as the server's own text, and every query be planned for its own keys.
    PGProperty.BINARY_TRANSFER.set(properties, false);
    PGProperty.PREPARE_THRESHOLD.set(properties, 0);
    // Only a statement that has itself prepared gets these in binary.
    PGProperty.BINARY_TRANSFER_ENABLE.set(properties, PostgresBinaryProtocol.TYPES);
    PGProperty.BINARY_TRANSFER_DISABLE.set(properties, "");
    PGProperty.PREFER_QUERY_MODE.set(properties, "extended");
    PGProperty.MAX_RESULT_BUFFER.set(
        properties, Long.toString(Runtime.getRuntime().maxMemory() / 8));
    return properties;
  }

  /** Whether the server failed on a value, so that it would fail on it again. */
  static boolean isBadValue(@Nullable Throwable failure) {
    return failure instanceof SQLException sql
        && String.valueOf(sql.getSQLState()).startsWith("22");
  }

  /** The errors that pass by themselves read the same each time, so a status stays steady. */
  @Override
  public LockstepException explain(SQLException thrown) {
    SQLException failure = thrown.getCause() instanceof PSQLException cause ? cause : thrown;
    String state = requireNonNullElse(failure.getSQLState(), "08000");
    ServerErrorMessage fromServer =
        failure instanceof PSQLException server ? server.getServerErrorMessage() : null;
    String said =
        String.valueOf(fromServer == null ? failure.getMessage() : fromServer.getMessage())
            .replaceAll("\\.$", "");
    String subject = "the " + side + " (" + endpoint + ")";

    // The driver gives 08004 when it will not go on, as for want of a password or of TLS.
    if (state.startsWith("28") || state.equals("08004")) {
      return new LockstepException(
          subject
              + " refused the login: "
              + said
              + ". Check the user, "
              + (endpoint.provided().passwordFile() != null
                  ? "the password in " + endpoint.provided().passwordFile()
                  : endpoint.password() != null
                      ? "the password"
                      : "the password in PGPASSWORD or ~/.pgpass")
              + " and pg_hba.conf",
          failure);
    }
    if (state.equals("08001") && said.startsWith("Invalid")) {
      return new LockstepException(
          subject + ": " + said + ". Check the options in the URL", failure);
    }
    if (state.startsWith("08") || state.startsWith("57P")) {
      String cause = state.equals("08006") && said.contains("SSL") ? ": " + said : "";
      return new UnavailableException(
          "cannot reach "
              + subject
              + cause
              + ". Check the host and the port, and that the server is running",
          failure);
    }
    // Out of connections, a lock not granted, a deadlock, a conflict with a standby's replay, or a
    // slot that is still held.
    if (Set.of("53300", "55P03", "40P01", "40001", "55006").contains(state)) {
      return new UnavailableException(subject + " is busy: " + said + ". Try again", failure);
    }
    String remedy =
        switch (state) {
          case "3D000" -> ". Check the database in the URL";
          case "42501" ->
              said.contains("row-level security")
                  ? ". Use a role with BYPASSRLS, so that every row is compared"
                  : ". Grant the user that privilege; a table needs GRANT SELECT, and its schema"
                      + " GRANT USAGE";
          case "57014" -> ". Raise statement_timeout for this user";
          default -> "";
        };
    return new LockstepException(subject + ": " + said + remedy, failure);
  }
}
