package dev.lockstep.watch.pipeline;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.spi.replication.SupportsPipelines;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Names the settings of Debezium and its sink that lose data without a word. */
public final class ConnectorChecks {
  private static final int FEW_NAMES = 3;

  private final ConnectorSettings source;
  private final ConnectorSettings sink;
  private final List<Comparison> tables;
  private final List<DoctorAdvice> advice = new ArrayList<>();

  private ConnectorChecks(ConnectTopology topology, List<Comparison> tables) {
    this.source = topology.source();
    this.sink = topology.sink();
    this.tables = tables;
  }

  /** It fails if Connect cannot be read. */
  public static List<DoctorAdvice> run(
      Config.Connect connect, Store store, List<Comparison> tables) {
    return run(
        ConnectTopology.read(new ConnectClient(connect), connect),
        tables,
        SupportsPipelines.require(store)
            .omittingValues(
                tables.stream().map(table -> table.definition().source().name()).toList()));
  }

  static List<DoctorAdvice> run(
      ConnectTopology topology, List<Comparison> tables, List<TableName> omittingValues) {
    ConnectorChecks checks = new ConnectorChecks(topology, tables);
    checks.checkOperations();
    checks.checkValues(omittingValues);
    checks.checkErrors();
    Stream.of(checks.source, checks.sink).forEach(checks::checkUnwrapping);
    return checks.advice;
  }

  private void checkOperations() {
    List<String> skipped =
        source.get("skipped.operations").isEmpty()
            ? List.of("t")
            : source.list("skipped.operations");
    String kinds =
        Stream.of("c inserts", "u updates", "d deletes", "t truncates")
            .filter(kind -> skipped.contains(kind.substring(0, 1)))
            .map(kind -> kind.substring(2))
            .collect(joining(" and "));
    warnIf(!kinds.isEmpty(), source, "skips " + kinds, "Set skipped.operations=none");
    warnIf(
        source.is("snapshot.mode", "initial", "no_data", "never", "schema_only"),
        source,
        "copies no row that is older than itself",
        "Set snapshot.mode=initial, unless something else has copied those");
    if (sink.isDebeziumsJdbcSink()
        || sink.values().getOrDefault("connector.class", "").endsWith("JdbcSinkConnector")) {
      warnIf(
          sink.is("delete.enabled", "false", "false"),
          sink,
          "applies no deletes",
          "Set delete.enabled=true, which needs the record's key as the primary key");
      warnIf(
          sink.is("insert.mode", "insert", "insert"),
          sink,
          "only inserts, so an update or a replay fails or adds a second row",
          "Set insert.mode=upsert");
      warnIf(
          sink.is("insert.mode", "insert", "update"),
          sink,
          "only updates, and so loses new rows",
          "Set insert.mode=upsert");
    }
    if (sink.isDebeziumsJdbcSink()) {
      warnIf(
          sink.is("truncate.enabled", "false", "false"),
          sink,
          "applies no truncates",
          "Set truncate.enabled=true");
      warnIf(
          sink.is("primary.key.mode", "none", "none", "kafka"),
          sink,
          "does not find rows by their key",
          "Set primary.key.mode=record_key");
    }
  }

  private void checkValues(List<TableName> omitting) {
    if (source.is("decimal.handling.mode", "precise", "double")) {
      warnOf(
          type -> type.kind() == Kind.DECIMAL || type.kind() == Kind.MONEY,
          "sends decimals as doubles, which keep about 15 digits",
          "Set decimal.handling.mode=precise or string");
    }
    if (source.is("time.precision.mode", "adaptive", "connect")) {
      warnOf(
          type ->
              (type.kind() == Kind.TIME || type.kind() == Kind.TIMESTAMP) && type.precision() > 3,
          "cuts times to milliseconds",
          "Set time.precision.mode=adaptive_time_microseconds");
    }
    if (source.is("bigint.unsigned.handling.mode", "long", "long")) {
      warnOf(
          type -> type.kind() == Kind.INTEGER && type.size() == Long.SIZE,
          "makes an unsigned bigint of 2^63 or more negative",
          "Set bigint.unsigned.handling.mode=precise");
    }
    warnOfColumns(
        source,
        (table, column) ->
            !source.admits("column", table.schema() + "." + table.name() + "." + column.name()),
        "leaves columns out",
        "Change its column.include.list or column.exclude.list, or ignore them in the watch");
    warnIf(
        sink.get("field.include.list").or(() -> sink.get("field.exclude.list")).isPresent(),
        sink,
        "writes only some fields",
        "Take out its field.include.list or field.exclude.list, or ignore the others in the watch");
    for (ConnectorSettings connector : List.of(source, sink)) {
      warnIf(
          connector
                  .values()
                  .getOrDefault("value.converter", "JsonConverter")
                  .endsWith("JsonConverter")
              && connector.is("value.converter.replace.null.with.default", "true", "true"),
          connector,
          "puts a column's default in place of NULL, if it uses the JSON converter",
          "Set value.converter=org.apache.kafka.connect.json.JsonConverter and"
              + " value.converter.replace.null.with.default=false");
    }
    warnIf(
        !omitting.isEmpty() && source.get("post.processors").isEmpty(),
        source,
        "sends __debezium_unavailable_value for a large value that an update leaves as it was ("
            + few(omitting)
            + ")",
        "Run ALTER TABLE ... REPLICA IDENTITY FULL, or add the ReselectColumnsPostProcessor");
  }

  private void checkErrors() {
    for (ConnectorSettings connector : List.of(source, sink)) {
      warnIf(
          connector.is("errors.tolerance", "none", "all"),
          connector,
          "passes over records that fail",
          "Set errors.tolerance=none");
    }
    for (String key :
        List.of(
            "event.processing.failure.handling.mode",
            "event.deserialization.failure.handling.mode")) {
      warnIf(
          !source.is(key, "fail", "fail"),
          source,
          "passes over changes that it cannot read",
          "Set " + key + "=fail");
    }
  }

  /**
   * The transform that takes the row out of Debezium's envelope leaves a delete nothing but a
   * tombstone.
   */
  private void checkUnwrapping(ConnectorSettings connector) {
    for (String prefix : connector.transforms("ExtractNewRecordState")) {
      String mode = prefix + "delete.tombstone.handling.mode";
      boolean olderKeys =
          connector.get(mode).isEmpty()
              && connector
                  .get(prefix + "drop.tombstones")
                  .or(() -> connector.get(prefix + "delete.handling.mode"))
                  .isPresent();
      boolean drops =
          olderKeys
              ? connector.is(prefix + "delete.handling.mode", "drop", "drop")
                  && (connector.is(prefix + "drop.tombstones", "true", "true")
                      || source.is("tombstones.on.delete", "true", "false"))
              : connector.is(mode, "tombstone", "drop");
      warnIf(drops, connector, "drops deletes as it unwraps records", "Set " + mode + "=tombstone");
      warnIf(
          connector.is(mode, "", "rewrite")
              || connector.is(prefix + "delete.handling.mode", "", "rewrite"),
          connector,
          "only marks deleted rows",
          "Give the tables soft-delete: __deleted, or set " + mode + "=tombstone");
      warnIf(
          connector.is(prefix + "replace.null.with.default", "true", "true"),
          connector,
          "puts a column's default in place of NULL as it unwraps records",
          "Set " + prefix + "replace.null.with.default=false");
    }
    warnIf(
        connector.equals(source)
            && source.is("tombstones.on.delete", "true", "false")
            && !sink.isDebeziumsJdbcSink(),
        source,
        "sends no tombstones, by which most sinks delete",
        "Set tombstones.on.delete=true");
  }

  private void warnOf(Predicate<Type> affected, String loss, String remedy) {
    warnOfColumns(source, (table, column) -> affected.test(column.type()), loss, remedy);
  }

  private void warnOfColumns(
      ConnectorSettings connector,
      BiPredicate<TableName, Column> affected,
      String loss,
      String remedy) {
    List<String> columns =
        tables.stream()
            .flatMap(
                table ->
                    table.columns().stream()
                        .map(pair -> pair.on(Side.SOURCE))
                        .filter(column -> affected.test(table.definition().source().name(), column))
                        .map(column -> table.table() + "." + column.name()))
            .toList();
    warnIf(!columns.isEmpty(), connector, loss + " (" + few(columns) + ")", remedy);
  }

  private static String few(List<?> names) {
    return names.stream().limit(FEW_NAMES).map(Object::toString).collect(joining(", "))
        + (names.size() > FEW_NAMES ? " and " + (names.size() - FEW_NAMES) + " more" : "");
  }

  private void warnIf(boolean losing, ConnectorSettings connector, String loss, String remedy) {
    if (losing) {
      advice.add(
          DoctorAdvice.of(
              DoctorAdvice.Level.WARNING,
              "the connector %s %s. %s",
              connector.name(),
              loss,
              remedy));
    }
  }
}
