package dev.lockstep.watch.pipeline;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.testing.Schemas;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorChecksTest {
  private static final String SOUND =
      """
      connector.class=io.debezium.connector.postgresql.PostgresConnector
      topic.prefix=shop
      skipped.operations=none
      value.converter.replace.null.with.default=false
      database.password=hunter2
      column.mask.hash.SHA-256.with.salt.hunter2=none
      sink:connector.class=io.debezium.connector.jdbc.JdbcSinkConnector
      sink:topics.regex=shop[.].*
      sink:connection.url=jdbc:postgresql://new-db/copy?password=hunter2
      sink:collection.name.format=${source.table}
      sink:insert.mode=upsert
      sink:primary.key.mode=record_key
      sink:delete.enabled=true
      sink:truncate.enabled=true
      sink:value.converter=io.confluent.connect.avro.AvroConverter
      """;
  private static final String UNWRAP =
      "sink:transforms=u sink:transforms.u.type=io.debezium.transforms.ExtractNewRecordState ";
  private static final String ROUTE =
      "transforms=r transforms.r.type=org.apache.kafka.connect.transforms.RegexRouter"
          + " transforms.r.regex=shop[.]public[.](.*) transforms.r.replacement=";

  private static final TableSchema TABLE =
      Schemas.table(
          List.of("id"),
          new Column(
              "id",
              Type.scalar("bigint unsigned", "bigint unsigned", Kind.INTEGER, 0, 64),
              false,
              "number",
              null,
              null),
          Schemas.column("price", Kind.DECIMAL),
          Schemas.column("made", Kind.TIMESTAMP, 6, false),
          Schemas.column("day", Kind.TIMESTAMP, 0, false));
  private static final PairDefinition PAIR = Schemas.pair(TABLE, TABLE);

  private static ConnectTopology topology(String changes) {
    Map<Boolean, Map<String, String>> settings =
        Stream.concat(
                (SOUND + "bigint.unsigned.handling.mode=precise").lines(),
                Stream.of(StringUtils.split(changes)))
            .map(line -> line.split("=", 2))
            .collect(
                Collectors.partitioningBy(
                    pair -> pair[0].startsWith("sink:"),
                    toMap(
                        pair -> pair[0].replace("sink:", ""),
                        pair -> pair[1],
                        (first, last) -> last)));
    return new ConnectTopology(
        ConnectorSettings.keepingNoSecret("in", settings.get(false)),
        ConnectorSettings.keepingNoSecret("out", settings.get(true)),
        Set.of("shop.public.t", "shop.all"));
  }

  private static List<String> warnings(String changes, TableName... omittingValues) {
    return ConnectorChecks.run(
            topology(changes), List.of(new Comparison(PAIR)), List.of(omittingValues))
        .stream()
        .map(DoctorAdvice::text)
        .toList();
  }

  @Test
  void soundSettingsGiveNoWarningAndNoSecretIsKept() {
    assertThat(warnings("")).isEmpty();
    assertThat(topology("").mismatch(PAIR.pair())).isEmpty();
    assertThat(topology("").toString()).contains("copy").doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "skipped.operations=|in skips truncates. Set skipped.operations=none",
        "snapshot.mode=no_data|copies no row",
        "decimal.handling.mode=DOUBLE|doubles, which keep about 15 digits (public.t.price)",
        "time.precision.mode=connect|milliseconds (public.t.made)",
        "bigint.unsigned.handling.mode=|negative (public.t.id)",
        "column.exclude.list=public.t.pr.*|leaves columns out (public.t.price)",
        "value.converter.replace.null.with.default=|in puts a column's default in place of NULL",
        "event.processing.failure.handling.mode=warn|cannot read",
        "sink:errors.tolerance=all|out passes over records",
        "sink:delete.enabled=|applies no deletes",
        "sink:truncate.enabled=false|applies no truncates",
        "sink:insert.mode=|only inserts",
        "sink:primary.key.mode=kafka|by their key",
        "sink:connector.class=other.Sink tombstones.on.delete=false|sends no tombstones",
        UNWRAP + "|default in place of NULL as it unwraps",
        UNWRAP
            + "sink:transforms.u.replace.null.with.default=false"
            + " sink:transforms.u.delete.tombstone.handling.mode=drop|drops deletes",
        UNWRAP
            + "sink:transforms.u.replace.null.with.default=false"
            + " sink:transforms.u.drop.tombstones=true|drops deletes"
      })
  void eachSettingThatLosesDataIsNamed(String changes, String warning) {
    assertThat(warnings(changes)).singleElement().asString().contains(warning);
  }

  @Test
  void valuesThatTheLogLeavesOutAreNamedUnlessTheyAreReadAgain() {
    assertThat(warnings("", Schemas.TABLE))
        .singleElement()
        .asString()
        .contains("__debezium_unavailable_value", "public.t", "REPLICA IDENTITY FULL");
    assertThat(warnings("post.processors=reselect", Schemas.TABLE)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "table.include.list=public.tt,public.u|in does not carry public.t",
        "schema.exclude.list=pub.*|in does not carry public.t",
        "sink:topics.regex= sink:topics=shop.public.u|does not read the topic shop.public.t",
        ROUTE + "$1|does not read the topic t",
        "sink:collection.name.format=|it writes the table shop_public_t"
      })
  void connectorsThatDoNotCarryATableAreNamed(String changes, String cause) {
    assertThat(topology(changes).mismatch(PAIR.pair()).orElseThrow()).contains(cause);
  }

  @Test
  void aTablesTopicIsFollowedThroughRoutersOrElseAllAreAwaited() {
    Set<String> existing = Set.of("shop.public.t", "shop.all", "shop.t", "other");
    assertThat(topology("").topicsOf(Schemas.TABLE, existing)).containsExactly("shop.public.t");
    assertThat(topology(ROUTE + "shop.$1").topicsOf(Schemas.TABLE, existing))
        .containsExactly("shop.t");
    assertThat(
            topology("transforms=r transforms.r.type=io.debezium.transforms.ByLogicalTableRouter")
                .topicsOf(Schemas.TABLE, existing))
        .containsExactlyInAnyOrder("shop.public.t", "shop.all");
  }
}
