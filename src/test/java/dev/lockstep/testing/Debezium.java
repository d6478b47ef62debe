package dev.lockstep.testing;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.model.Endpoint;
import java.util.Map;
import java.util.stream.Stream;

/** Debezium's source connector and its JDBC sink, in four tasks, from one database to another. */
public final class Debezium implements AutoCloseable {
  public static final String PASSWORD = "hunter2-of-the-sink";

  public final LocalConnect connect;
  public final String source;
  public final String sink;

  /** A setting whose name begins with {@code sink:} is the sink's. */
  public Debezium(LocalConnect connect, Scratch from, Scratch to, String... settings) {
    this.connect = connect;
    this.source = from.name() + "-source";
    this.sink = from.name() + "-sink";
    Endpoint original = Endpoint.parse(from.url());
    Endpoint copy = Endpoint.parse(to.url());
    String common =
        """
        database.hostname=127.0.0.1
        database.port=%d
        database.user=%s
        database.password=
        topic.prefix=%s
        topic.creation.default.replication.factor=1
        topic.creation.default.partitions=4
        poll.interval.ms=50
        sink:connector.class=io.debezium.connector.jdbc.JdbcSinkConnector
        sink:tasks.max=4
        sink:topics.regex=%3$s[.][^.]+[.][^.]+
        sink:connection.url=jdbc:postgresql://127.0.0.1:%d/%s?password=%s
        sink:connection.username=postgres
        sink:connection.password=%6$s
        sink:connection.pool.min_size=1
        sink:insert.mode=upsert
        sink:primary.key.mode=record_key
        sink:delete.enabled=true
        sink:collection.name.format=${source.table}
        """
            .formatted(
                original.port(),
                original.user(),
                from.name(),
                copy.port(),
                copy.database(),
                PASSWORD);
    String own =
        from.engine().isMySqlLike()
            ? """
            connector.class=io.debezium.connector.mysql.MySqlConnector
            database.include.list=%s
            database.server.id=%d
            include.schema.changes=false
            schema.history.internal.kafka.topic=history-%1$s
            schema.history.internal.kafka.bootstrap.servers=%3$s
            """
                .formatted(
                    from.name(),
                    10_000 + Math.floorMod(from.name().hashCode(), 10_000),
                    Servers.kafka().address())
            : """
            connector.class=io.debezium.connector.postgresql.PostgresConnector
            plugin.name=pgoutput
            database.dbname=%s
            slot.name=debezium_%1$s
            """
                .formatted(from.name());
    Map<String, ObjectNode> configs =
        Map.of(
            source,
            JsonNodeFactory.instance.objectNode(),
            sink,
            JsonNodeFactory.instance.objectNode());
    Stream.concat((common + own).lines(), Stream.of(settings))
        .map(line -> line.split("=", 2))
        .forEach(
            pair ->
                configs
                    .get(pair[0].startsWith("sink:") ? sink : source)
                    .put(pair[0].replace("sink:", ""), pair[1]));
    Stream.of(source, sink)
        .forEach(
            name ->
                connect.request(
                    "PUT", "connectors/" + name + "/config", configs.get(name).toString()));
    Stream.of(source, sink).forEach(name -> connect.awaitState(name, "RUNNING"));
  }

  /** The {@code pipeline} section of a config. */
  public String section() {
    return "{connect: {url: '%s', user: %s, password: %s}, source: %s, sink: %s}"
        .formatted(connect.url(), LocalConnect.USER, LocalConnect.PASSWORD, source, sink);
  }

  public void pause(String connector) {
    connect.request("PUT", "connectors/" + connector + "/pause", "");
    connect.awaitState(connector, "PAUSED");
  }

  public void resume(String connector) {
    connect.request("PUT", "connectors/" + connector + "/resume", "");
  }

  @Override
  public void close() {
    Stream.of(sink, source).forEach(name -> connect.request("DELETE", "connectors/" + name, ""));
  }
}
