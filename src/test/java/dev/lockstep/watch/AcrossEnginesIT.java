package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Watching;
import dev.lockstep.testing.Writer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Migrations between engines, carried by a pipeline of the test's own. */
@Tag("postgres")
@Tag("mysql")
@Tag("mariadb")
@Tag("watch")
class AcrossEnginesIT {
  @Order(1)
  @RegisterExtension
  final Scratches scratches = new Scratches();

  @RegisterExtension final Watching watch = new Watching();

  private static String id(Engine engine, long number) {
    String hex = "%032x".formatted(number << 8);
    return engine == Engine.POSTGRES ? "'" + hex + "'" : "unhex('" + hex + "')";
  }

  private static void write(
      Replicator pipeline, Scratch source, Scratch target, long number, String sql) {
    pipeline.write(
        sql.formatted(id(source.engine(), number), "t"),
        sql.formatted(id(target.engine(), number), "copy").replace("paid", "settled"));
  }

  @ParameterizedTest
  @CsvSource({"POSTGRES, MYSQL_8_4", "MARIADB, POSTGRES"})
  void onlyTheDroppedWriteIsReported(Engine from, Engine to) {
    Scratch source = scratches.on(from);
    Scratch target = scratches.on(to);
    Function<Engine, String> columns =
        engine ->
            engine.choose(
                "id uuid PRIMARY KEY, paid boolean, amount numeric, made timestamptz, doc jsonb,"
                    + " rate float8",
                "id binary(16) PRIMARY KEY, paid tinyint(1), amount decimal(20, 4), made"
                    + " timestamp(6) NULL, doc json, rate double",
                "");
    source.fill("t", columns.apply(from), Stream.of());
    target.fill("copy", columns.apply(to).replace("paid", "settled"), Stream.of());
    Stream.of(source, target)
        .forEach(
            side -> side.fill("beat", StringUtils.strip(Heartbeat.COLUMNS, "()"), Stream.of()));
    watch
        .set("source", source.url())
        .set("target", target.url())
        .set("heartbeat", "beat")
        .set("pipeline", "{ordered: true}")
        .set("tables", "[{source: t, target: copy, rename: {paid: settled}}]");
    String insert =
        "INSERT INTO %2$s VALUES (%1$s, true, 10.10, '2026-03-29 02:30:00.25', '{\"b\": 1.0,"
            + " \"aa\": [\"\u00e9\"]}', 1e23)";

    Replicator pipeline = watch.keep(new Replicator(source, target, true));
    watch.startInSync();
    try (Writer application =
        new Writer(
            source,
            (connection, number) -> {
              write(pipeline, source, target, number, insert);
              write(
                  pipeline,
                  source,
                  target,
                  0,
                  "UPDATE %2$s SET amount = amount + 0.5, paid = NOT paid WHERE id = %1$s");
              write(
                  pipeline,
                  source,
                  target,
                  number - 3,
                  number > 3 && number % 2 == 0
                      ? "DELETE FROM %2$s WHERE id = %1$s"
                      : "UPDATE %2$s SET rate = 0.1 WHERE id = %1$s");
            })) {
      application.awaitMore(30);
      watch.expectInSync();
      pipeline.write("UPDATE t SET doc = '[]' WHERE id = " + id(from, 2), "SELECT 1");
      application.awaitMore(30);
      watch.expect("changed t 00000000-0000-0000-0000-000000000200 [doc]");
    }
    assertThat(watch.inKafka("finding")).hasSize(1);
  }

  @Test
  void aFilterAReadOnlyAccountAndARowThatFlips() {
    Scratch source = scratches.on(Engine.MARIADB);
    Scratch target = scratches.on(Engine.MYSQL_8_4);
    source.fill(
        "t", "id int PRIMARY KEY, n int", IntStream.range(1, 20).mapToObj(id -> id + ", 0"));
    target.fill(
        "t", "id int PRIMARY KEY, n int", IntStream.range(1, 10).mapToObj(id -> id + ", 0"));
    source.execute(
        "CREATE USER reader@localhost",
        "GRANT SELECT ON " + source.name() + ".* TO reader@localhost");
    watch
        .set("source", source.url().replace("root@", "reader@"))
        .set("target", target.url())
        .set("tables", "[{source: t, where: id < 10}]")
        .set("rounds", "{grace: 200ms, max-lag: 3s}");
    assertThat(watch.command("doctor").out())
        .contains("the source has no stream", "its user may only read", "ready to watch");

    Replicator pipeline = watch.keep(new Replicator(source, target, false));
    watch.startInSync();
    try (Writer flipping =
        new Writer(
            source,
            (connection, number) ->
                pipeline.write(
                    "UPDATE t SET n = 1 - n WHERE id = 1",
                    "UPDATE t SET n = 1 - n WHERE id = 1"))) {
      source.execute("UPDATE t SET n = 1 WHERE id IN (5, 15)");
      flipping.awaitMore(10);
      watch.expect("changed t 5 [n]");
    }
    assertThat(watch.inKafka("finding")).hasSize(1);
  }
}
