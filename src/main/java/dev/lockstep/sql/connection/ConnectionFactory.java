package dev.lockstep.sql.connection;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections by the one driver that takes a URL. DriverManager would start every driver that
 * there is, which takes most of a second, and on a Flink cluster would not know the job's.
 */
public record ConnectionFactory(DriverAdapter adapter, Supplier<Properties> properties)
    implements DataSource {
  /** By subprotocol. */
  private static final Map<String, java.sql.Driver> FOUND = new ConcurrentHashMap<>();

  /** Those whose classes are named like the URL's subprotocol are asked first. */
  public static Optional<java.sql.Driver> driverFor(String url) {
    List<ServiceLoader.Provider<java.sql.Driver>> all =
        ServiceLoader.load(java.sql.Driver.class, ConnectionFactory.class.getClassLoader()).stream()
            .sorted(
                Comparator.comparing(
                    provider -> !provider.type().getName().contains(subprotocol(url))))
            .toList();
    return all.stream()
        .map(ServiceLoader.Provider::get)
        .filter(driver -> accepts(driver, url))
        .findFirst();
  }

  private static String subprotocol(String url) {
    return url.split(":", -1)[1].toLowerCase(Locale.ROOT);
  }

  private static boolean accepts(java.sql.Driver driver, String url) {
    try {
      return driver.acceptsURL(url);
    } catch (SQLException notItsOwn) {
      return false;
    }
  }

  @Override
  public Connection getConnection() throws SQLException {
    String url = adapter.url();
    java.sql.Driver driver =
        adapter
            .jdbcDriver()
            .orElseGet(
                () ->
                    FOUND.computeIfAbsent(subprotocol(url), unused -> driverFor(url).orElse(null)));
    Connection connection = driver == null ? null : driver.connect(url, properties.get());
    if (connection == null) {
      throw new SQLException("no driver takes the URL. Check its host and its options");
    }
    return connection;
  }

  /** The URL and the properties may hold a password. */
  @Override
  public String toString() {
    return subprotocol(adapter.url());
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public void setLogWriter(PrintWriter out) {}

  /** Each driver has a property of its own for it. */
  @Override
  public void setLoginTimeout(int seconds) {}

  @Override
  public int getLoginTimeout() {
    return 0;
  }

  @Override
  public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }
}
