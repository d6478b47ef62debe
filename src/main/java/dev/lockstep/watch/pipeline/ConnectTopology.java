package dev.lockstep.watch.pipeline;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.config.Config;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.replication.SupportsPipelines;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** A Debezium source connector and a sink, and the way by which they carry each table. */
record ConnectTopology(ConnectorSettings source, ConnectorSettings sink, Set<String> sourceTopics) {
  static ConnectTopology read(ConnectClient client, Config.Connect connect) {
    return new ConnectTopology(
        client.settings(connect.source()),
        client.settings(connect.sink()),
        client.topics(connect.source()));
  }

  String topicPrefix() {
    return source.get("topic.prefix").orElse("");
  }

  String consumerGroup() {
    return sink.get("consumer.override.group.id").orElse("connect-" + sink.name());
  }

  /**
   * The topics that hold a table's changes. Where its own is not known, those are all that the sink
   * takes from the source.
   */
  Set<String> topicsOf(TableName table, Set<String> existing) {
    return topicOf(table)
        .filter(existing::contains)
        .map(Set::of)
        .orElseGet(
            () ->
                sourceTopics.stream()
                    .filter(this::isConsumed)
                    .filter(existing::contains)
                    .collect(toSet()));
  }

  /**
   * The topic that holds no other table's changes, if it has been made. It fails if that is not
   * known.
   */
  Set<String> ownTopicsOf(TableName table, Set<String> existing) {
    String topic =
        topicOf(table)
            .orElseThrow(
                () ->
                    new LockstepException(
                        "the connector "
                            + source.name()
                            + " names its topics in a way that trace cannot follow"));
    return existing.contains(topic) ? Set.of(topic) : Set.of();
  }

  private Optional<String> topicOf(TableName table) {
    String plain =
        String.join(
            source.get("topic.delimiter").orElse("."), topicPrefix(), table.schema(), table.name());
    return source.get("topic.naming.strategy").isPresent()
        ? Optional.empty()
        : source.routed(plain.replaceAll("[^\\w.-]", "_"));
  }

  private boolean isConsumed(String topic) {
    return sink.list("topics").contains(topic)
        || sink.get("topics.regex").filter(topic::matches).isPresent();
  }

  /** Why these are not the connectors between the two databases, if so. */
  Optional<String> mismatch(SupportsPipelines store, Endpoint target) {
    return store
        .whyNotReadBy(source.values())
        .map(
            why ->
                "the connector "
                    + source.name()
                    + " does not read the source: "
                    + why
                    + ". Check pipeline.source")
        .or(
            () ->
                sink.get(ConnectorSettings.DATABASE)
                    .filter(
                        written ->
                            !target.database().isEmpty()
                                && !written.equalsIgnoreCase(target.database()))
                    .map(
                        written ->
                            "the connector "
                                + sink.name()
                                + " does not write the target: it writes the database "
                                + written
                                + ". Check pipeline.sink"));
  }

  /** Why they do not carry a table, if so. */
  Optional<String> mismatch(TablePair pair) {
    TableName table = pair.source();
    if (!source.admits("table", table.schema() + "." + table.name())
        || !source.admits("schema", table.schema())
        || !source.admits("database", table.schema())) {
      return Optional.of(
          "the connector %s does not carry %s. Add it to its include list, or take it out of the watch"
              .formatted(source.name(), table));
    }
    Optional<String> topic = topicOf(table);
    if (!topic
        .map(this::isConsumed)
        .orElseGet(
            () -> sourceTopics.isEmpty() || sourceTopics.stream().anyMatch(this::isConsumed))) {
      return Optional.of(
          "the connector %s does not carry %s: it does not read %s. Check its topics, and pipeline.sink"
              .formatted(
                  sink.name(),
                  table,
                  topic.map(name -> "the topic " + name).orElse("any topic of " + source.name())));
    }
    return topic
        .flatMap(name -> writtenTable(name, table))
        .filter(written -> !written.equalsIgnoreCase(pair.target().name()))
        .map(
            written ->
                "the connector %s does not carry %s to %s: it writes the table %s. Check its collection.name.format, and the table's target"
                    .formatted(sink.name(), table, pair.target(), written));
  }

  /** The name without its schema, where the sink's way of naming is known. */
  private Optional<String> writtenTable(String topic, TableName table) {
    if (!sink.isDebeziumsJdbcSink()
        || sink.get("collection.naming.strategy")
            .or(() -> sink.get("table.naming.strategy"))
            .isPresent()
        || table.name().contains(".")) {
      return Optional.empty();
    }
    String format =
        sink.get("collection.name.format")
            .or(() -> sink.get("table.name.format"))
            .orElse("${topic}");
    return sink.routed(topic)
        .map(
            routed ->
                format
                    .replace("${topic}", routed.replace('.', '_'))
                    .replace("${source.table}", table.name())
                    .replaceAll("\\$\\{source\\.\\w+}\\.", ""))
        .map(name -> StringUtils.substringAfterLast("." + name, "."))
        .filter(name -> name.matches("\\w+"));
  }
}
