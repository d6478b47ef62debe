package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Watching;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A watch whose account has only SELECT and REPLICATION, and reads what an administrator has
 * provided.
 */
@Tag("watch")
class LeastPrivilegeIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @BeforeEach
  void useAnAccountThatOwnsNothing() {
    watch.replicatedTable();
    db.both("CREATE ROLE " + role() + " LOGIN");
    watch.set("tables", "[t]");
    Stream.of(Side.values()).forEach(side -> provide(side, ""));
  }

  private String role() {
    return "checker_" + db.name;
  }

  private void provide(Side side, String keys) {
    watch.set(side.toString(), "{url: '%s', user: %s%s}".formatted(db.url(side), role(), keys));
  }

  private String name(Side side) {
    return "dba_" + db.name + "_" + side;
  }

  private void runTheScript() {
    List<String> scripts =
        List.of(watch.command("doctor", "--sql").exits(0).out().split("\n\n", -1));
    for (Side side : Side.values()) {
      db.on(
          side,
          new Ran(0, scripts.get(side == Side.SOURCE ? 0 : 1) + "\n", "", null)
              .statements()
              .toArray(String[]::new));
      provide(side, ", publication: %s, slot: %1$s".formatted(name(side)));
    }
  }

  @Test
  void theScriptIsEnoughAndWhatItMakesIsNeverChanged() {
    runTheScript();
    String provided =
        "SELECT xmin::text FROM pg_publication WHERE pubname LIKE 'dba%' UNION ALL SELECT slot_name"
            + " FROM pg_replication_slots WHERE slot_name = '"
            + name(Side.SOURCE)
            + "'";
    List<String> before = db.query(Side.SOURCE, provided);
    assertThat(watch.command("doctor").exits(0).out())
        .contains("carries every row and column")
        .doesNotContain("no stream");
    watch.startInSync();
    db.target("DELETE FROM t WHERE id = 1");
    watch.awaitOpenInKafka("missing t 1");
    assertThat(db.resources()).isEmpty();

    // No sweep would be ordered for this write, if the gap in the publication went unnoticed.
    db.target(
        "ALTER PUBLICATION " + name(Side.TARGET) + " SET (publish = 'insert')",
        "DELETE FROM t WHERE id = 2",
        "ALTER PUBLICATION "
            + name(Side.TARGET)
            + " SET (publish = 'insert, update, delete, truncate')");
    watch.expect("missing t 1", "missing t 2");
    db.target("ALTER PUBLICATION " + name(Side.TARGET) + " DROP TABLE t");
    watch.expect("missing t 1", "missing t 2");
    db.target("DELETE FROM t WHERE id = 3");
    watch.expect("missing t 1", "missing t 2", "missing t 3");

    watch.stop();
    assertThat(watch.command("reset", "--yes").exits(0).out())
        .contains("left the provided slot " + name(Side.SOURCE));
    assertThat(db.query(Side.SOURCE, provided)).hasSize(2).isEqualTo(before);
  }

  @Test
  void aPublicationOfAllTablesServesWithASlotOfLockstepsOwn() {
    db.both(
        "ALTER ROLE " + role() + " REPLICATION",
        "GRANT SELECT ON t TO " + role(),
        "CREATE PUBLICATION \"It's all\" FOR ALL TABLES",
        "CREATE SCHEMA other",
        "CREATE TABLE other.t (id int PRIMARY KEY)");
    Stream.of(Side.values()).forEach(side -> provide(side, ", publication: \"It's all\""));
    watch.startInSync();
    db.source("INSERT INTO other.t VALUES (1)", "UPDATE t SET n = 1");
    assertThat(watch.expectInSync().total(TableStatus::changes)).isEqualTo(100);
    db.target(
        "ALTER PUBLICATION \"It's all\" SET (publish = 'insert')",
        "DELETE FROM t WHERE id = 2",
        "ALTER PUBLICATION \"It's all\" SET (publish = 'insert, update, delete, truncate')");
    watch.expect("missing t 2");
    watch.stop();
    watch.command("reset", "--yes").exits(0);
    assertThat(db.resources()).isEmpty();
    assertThat(db.query(Side.SOURCE, "SELECT pubname FROM pg_publication")).contains("It's all");
  }

  @Test
  void aChangeThatIsPublishedUnderAnUnwatchedParentIsFound() {
    runTheScript();
    db.target(
        "CREATE TABLE parent (LIKE t INCLUDING ALL) PARTITION BY RANGE (id)",
        "ALTER PUBLICATION " + name(Side.TARGET) + " ADD TABLE parent");
    watch.startInSync();
    db.target(
        "ALTER TABLE parent ATTACH PARTITION t DEFAULT; DELETE FROM t WHERE id = 1;"
            + " ALTER TABLE parent DETACH PARTITION t");
    watch.expect("missing t 1");
  }

  @Test
  void whatWouldLoseChangesIsRefused() {
    runTheScript();
    Map<String, String> refusals =
        new LinkedHashMap<>(
            Map.of(
                "",
                "it lacks the table",
                "FOR TABLE t WITH (publish = 'insert, update, delete')",
                "leaves out some kinds of change"));
    if (Integer.parseInt(db.query(Side.SOURCE, "SHOW server_version_num").get(0)) >= 150_000) {
      refusals.putAll(
          Map.of(
              "FOR TABLE t WHERE (id > 5)",
              "a row filter or a column list",
              "FOR TABLE t (id, n)",
              "a row filter or a column list"));
    }
    refusals.forEach(
        (members, cause) -> {
          db.source(
              "DROP PUBLICATION " + name(Side.SOURCE),
              "CREATE PUBLICATION " + name(Side.SOURCE) + " " + members);
          assertThat(watch.command("doctor").exits(2).out()).contains(cause);
        });
    provide(Side.SOURCE, ", publication: copy, slot: copy");
    assertThat(watch.command("doctor").exits(2).out()).contains("is being read by another program");
    db.stall();
    assertThat(watch.command("doctor").exits(2).out()).contains("is a subscription's");
    provide(Side.SOURCE, ", publication: none, slot: none");
    assertThat(watch.command("doctor").exits(2).out())
        .contains(
            "the slot none on the source does not exist",
            "the publication none on the source does not exist");
    provide(Side.SOURCE, ", slot: none");
    watch.command("doctor").isRefused("Add publication");
  }
}
