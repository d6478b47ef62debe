package dev.lockstep.connector.clickhouse;

import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import dev.lockstep.sql.connection.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Opens ClickHouse, by its HTTP interface. */
public final class ClickHouseConnector implements Connector {
  private static final Set<Integer> NATIVE_PORTS = Set.of(9000, 9440);

  /**
   * A user's profile could otherwise have a query answer with part of a table, or with stale rows.
   */
  private static final Map<String, String> SETTINGS =
      Map.ofEntries(
          // Every table that merges rows is read as merged, under views and on shards too.
          Map.entry("final", "1"),
          Map.entry("do_not_merge_across_partitions_select_final", "0"),
          Map.entry("session_timezone", "UTC"),
          Map.entry("date_time_output_format", "simple"),
          Map.entry("limit", "0"),
          Map.entry("offset", "0"),
          Map.entry("read_overflow_mode", "throw"),
          Map.entry("read_overflow_mode_leaf", "throw"),
          Map.entry("result_overflow_mode", "throw"),
          Map.entry("timeout_overflow_mode", "throw"),
          Map.entry("group_by_overflow_mode", "throw"),
          Map.entry("skip_unavailable_shards", "0"),
          Map.entry("use_query_cache", "0"),
          // An expression that takes a column's name must still see the stored column.
          Map.entry("prefer_column_name_to_alias", "1"),
          Map.entry("output_format_decimal_trailing_zeros", "0"),
          // The texts of so many rows stay in the processor's cache while they are hashed.
          Map.entry("max_block_size", "4096"),
          // Wide tables and long lists of keys make long queries.
          Map.entry("max_query_size", "67108864"),
          Map.entry("max_ast_elements", "5000000"),
          Map.entry("max_expanded_ast_elements", "5000000"));

  @Override
  public List<String> schemes() {
    return List.of("clickhouse");
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library(
            "clickhouse",
            "com.clickhouse.jdbc.ClickHouseDriver",
            "com.clickhouse:clickhouse-jdbc:0.11.2"));
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    if (NATIVE_PORTS.contains(endpoint.port())) {
      throw new LockstepException(
          "port %d of the %s is that of ClickHouse's native protocol. Give its HTTP port, which is 8123, or 8443 with ?ssl=true"
              .formatted(endpoint.port(), side));
    }
    boolean secure = Boolean.parseBoolean(endpoint.options().get("ssl"));
    Map<String, String> properties =
        new HashMap<>(
            Map.of(
                "user",
                "default",
                "password",
                "",
                "connection_timeout",
                "10000",
                "client_name",
                "lockstep"));
    properties.put("database", endpoint.database().isEmpty() ? "default" : endpoint.database());
    SETTINGS.forEach((name, value) -> properties.put("clickhouse_setting_" + name, value));
    PlainDriver driver =
        new PlainDriver(
            side,
            endpoint,
            "jdbc:clickhouse://" + PlainDriver.address(endpoint, secure ? 8443 : 8123),
            properties,
            null);
    return new ClickHouseStore(driver, new Database(driver, connections));
  }
}
