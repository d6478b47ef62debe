package dev.lockstep.jdbc;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.connection.DriverAdapter;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a database whose driver needs no more than a URL and some properties.
 *
 * @param defaults the properties that the endpoint's options do not overrule
 */
public record PlainDriver(
    Side side, Endpoint endpoint, String url, Map<String, String> defaults, @Nullable String setUp)
    implements DriverAdapter {
  private static final int FETCHED_ROWS = 1000;
  private static final int MAX_MESSAGE = 300;

  /** The endpoint's host and port, for a URL. */
  public static String address(Endpoint endpoint, int defaultPort) {
    return endpoint.host() + ":" + (endpoint.port() == 0 ? defaultPort : endpoint.port());
  }

  @Override
  public Properties properties() {
    Properties properties = new Properties();
    properties.putAll(defaults);
    properties.putAll(endpoint.options());
    properties.remove(Endpoint.JDBC_URL);
    Stream.ofNullable(endpoint.user()).forEach(user -> properties.setProperty("user", user));
    Stream.ofNullable(endpoint.currentPassword())
        .forEach(password -> properties.setProperty("password", password));
    return properties;
  }

  /**
   * A store with no checksum has nothing cheaper. The others mostly hash far faster than they send.
   */
  @Override
  public Optional<Boolean> sendsCheaply() {
    return Optional.of(endpoint.scheme().equals(Endpoint.JDBC));
  }

  /** A login may take seconds, and not every engine has transactions. */
  @Override
  public void adjust(HikariConfig pool) {
    pool.setTransactionIsolation(null);
    pool.setConnectionTimeout(Duration.ofSeconds(15).toMillis());
    pool.setIdleTimeout(Duration.ofMinutes(2).toMillis());
    pool.setMaxLifetime(Duration.ofHours(1).toMillis());
  }

  @Override
  public void stream(Connection connection, List<Sql> settings, Sql query, Database.RowTaker taker)
      throws SQLException {
    try (Statement statement =
        query.parameters().isEmpty() ? connection.createStatement() : query.prepare(connection)) {
      statement.setFetchSize(FETCHED_ROWS);
      statement.setEscapeProcessing(false);
      try (ResultSet rows =
          query.parameters().isEmpty()
              ? statement.executeQuery(query.text())
              : ((PreparedStatement) statement).executeQuery()) {
        while (rows.next()) {
          taker.take(rows);
        }
      }
    }
  }

  @Override
  public LockstepException explain(SQLException failure) {
    String subject = "the " + side + " (" + endpoint + ")";
    String state = requireNonNullElse(failure.getSQLState(), "");
    Optional<Throwable> network =
        ExceptionUtils.getThrowableList(failure).stream()
            .filter(IOException.class::isInstance)
            .findFirst();
    if (state.startsWith("28")) {
      return new LockstepException(
          subject + " refused the login: " + said(failure) + ". Check the user and the password",
          failure);
    }
    if (network.isPresent()
        || state.startsWith("08")
        || state.startsWith("40")
        || failure instanceof SQLTransientException
        || failure instanceof SQLRecoverableException) {
      return new UnavailableException(
          "cannot read "
              + subject
              + ": "
              + said(network.orElse(failure))
              + ". Check the URL, and that the server is up",
          failure);
    }
    return new LockstepException(subject + ": " + said(failure), failure);
  }

  /** After the first line come the query and the server's stack. */
  private String said(Throwable failure) {
    String line =
        String.valueOf(failure.getMessage())
            .replace(url, endpoint.toString())
            .lines()
            .findFirst()
            .orElse("");
    return StringUtils.abbreviate(StringUtils.stripEnd(line, ".: "), MAX_MESSAGE);
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
