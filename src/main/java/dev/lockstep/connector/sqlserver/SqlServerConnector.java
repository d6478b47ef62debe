package dev.lockstep.connector.sqlserver;

import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.jdbc.PlainStore;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens SQL Server. */
public final class SqlServerConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("mssql", "sqlserver");
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library(
            "sqlserver",
            "com.microsoft.sqlserver.jdbc.SQLServerDriver",
            "com.microsoft.sqlserver:mssql-jdbc:13.6.3.jre11"));
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return new PlainStore(
            new PlainDriver(
                side,
                endpoint,
                "jdbc:sqlserver://" + PlainDriver.address(endpoint, 1433),
                Map.of(
                    "databaseName",
                    endpoint.database(),
                    "applicationName",
                    "lockstep",
                    "loginTimeout",
                    "10"),
                null),
            connections,
            new SqlServerDialect())
        .untried("SQL Server");
  }
}
