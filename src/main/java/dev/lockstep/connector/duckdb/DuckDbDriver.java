package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.connection.DriverAdapter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * How to open DuckDB, and how to explain what it answers.
 *
 * @param writable true only while a result is written
 */
record DuckDbDriver(Side side, Endpoint endpoint, boolean writable) implements DriverAdapter {

  private static @Nullable Path spillFolder;

  /** DuckDB would let every user read the rows that it spills, so it spills in a private folder. */
  static synchronized Path spillFolder() {
    if (spillFolder == null) {
      try {
        spillFolder = Files.createTempDirectory("lockstep-duckdb");
      } catch (IOException failure) {
        throw new LockstepException(
            "cannot write in "
                + System.getProperty("java.io.tmpdir")
                + ". Set -Djava.io.tmpdir in JAVA_OPTS",
            failure);
      }
      File made = spillFolder.toFile();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(made)));
    }
    return spillFolder;
  }

  /** Whether the endpoint is a database, and not a data file that an empty one in memory reads. */
  boolean isDatabase() {
    return !Endpoint.isDataFile(endpoint.database());
  }

  @Override
  public String url() {
    if (endpoint.database().isEmpty()
        || (isDatabase() && !Files.isRegularFile(Path.of(endpoint.database())))) {
      throw new LockstepException(
          "the "
              + side
              + " ("
              + endpoint
              + ") is not a file. Write its URL as duckdb:///path/to/file, or name a .csv, .xlsx or"
              + " .parquet file");
    }
    if (isDatabase() && endpoint.database().contains(";")) {
      throw new LockstepException(
          "the driver cannot open "
              + endpoint
              + ", as its path holds a semicolon. Rename it, or link to it");
    }
    return "jdbc:duckdb:" + (isDatabase() ? endpoint.database() : "");
  }

  @Override
  public Properties properties() {
    Properties properties = new Properties();
    properties.setProperty("autoinstall_known_extensions", "false");
    // Two sides that share a file must open it alike, and two files cannot share this folder.
    properties.setProperty(
        "temp_directory",
        spillFolder().resolve(Integer.toHexString(endpoint.database().hashCode())).toString());
    if (isDatabase()) {
      properties.putAll(endpoint.options());
      properties.setProperty("duckdb.read_only", Boolean.toString(!writable));
    }
    // A result that is streamed loses its error, by which a repair knows why it was refused.
    properties.setProperty("jdbc_stream_results", Boolean.toString(!writable));
    return properties;
  }

  @Override
  public String setUp() {
    return "SET TimeZone = 'UTC'";
  }

  @Override
  public boolean isServer() {
    return false;
  }

  @Override
  public void stream(Connection connection, List<Sql> settings, Sql query, Database.RowTaker taker)
      throws SQLException {
    try (PreparedStatement statement = query.prepare(connection);
        ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        taker.take(rows);
      }
    }
  }

  @Override
  public LockstepException explain(SQLException failure) {
    String subject = "the " + side + " (" + endpoint + ")";
    String message = String.valueOf(failure.getMessage());
    if (message.contains("Could not set lock")
        || message.contains("with a different configuration")) {
      return new UnavailableException(
          subject + " is open for writing in another process. Wait for it to close the file",
          failure);
    }
    if (message.contains("Java heap space")) {
      return new LockstepException(
          subject
              + " has rows that, 2,048 at a time, take more than an eighth of the heap. Raise it,"
              + " as in JAVA_OPTS=-Xmx8g, or ignore the column",
          failure);
    }
    // After the cause come the query, the sniffer's state, and a line of the user's data.
    String said =
        message
            .replaceFirst("(?s)^.*pending query result\\s*Error: ", "")
            .lines()
            .filter(line -> !line.startsWith("Original Line"))
            .takeWhile(
                line ->
                    !line.isBlank()
                        && !line.startsWith("Possible")
                        && !line.startsWith("The search space"))
            .limit(3)
            .collect(joining(" "))
            .replaceAll("\\.\\s*$", "");
    return new LockstepException(subject + ": " + said, failure);
  }
}
