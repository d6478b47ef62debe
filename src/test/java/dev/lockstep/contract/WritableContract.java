package dev.lockstep.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.testing.Damage;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Waiting;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** What more a connector must do whose engine Lockstep writes to, and joins tables in. */
public abstract class WritableContract extends ConnectorContract {
  protected abstract Engine engine();

  @Override
  protected final Scratch scratch() {
    return scratches.on(engine());
  }

  /** Those whose values the engine lets a statement name. */
  protected List<Sample> repairable() {
    return samples();
  }

  @Override
  protected final String sortable(String text) {
    return text + engine().choose(" COLLATE \"C\"", "", "");
  }

  @Override
  protected final String literal(String text) {
    return engine().literal(text);
  }

  /** A default must not stand in for NULL in a stream. */
  @Override
  protected final String withDefault(Sample sample) {
    return sample.type()
        + (sample.keyable() && sample.values().get(0).startsWith("'")
            ? " DEFAULT " + sample.values().get(0)
            : "");
  }

  /**
   * Ten types share a table. With a key the printed statements are run, and without one {@code
   * --apply} runs them.
   */
  @TestFactory
  Stream<DynamicTest> randomDamageIsRepaired() {
    return Lists.partition(repairable(), 10).stream()
        .map(
            some ->
                DynamicTest.dynamicTest(
                    some.stream().map(Sample::type).toList().toString(),
                    () -> {
                      Random random = new Random(some.get(0).type().hashCode());
                      List<String> values =
                          Damage.sideBySide(
                              some.stream()
                                  .map(
                                      sample ->
                                          Stream.of(
                                                  Stream.of("NULL"),
                                                  sample.values().stream(),
                                                  Stream.generate(
                                                          () -> sample.random().apply(random))
                                                      .limit(5))
                                              .flatMap(part -> part)
                                              .toList())
                                  .toList());
                      for (boolean keyed : List.of(true, false)) {
                        String columns =
                            Damage.columns(keyed, some.stream().map(Sample::type).toList());
                        Damage.of(random.nextLong(), values, values, keyed)
                            .assertIsRepaired(source, columns, target, columns, keyed);
                      }
                    }));
  }

  @Test
  void twoTablesOfOneDatabaseAreJoined() {
    source.fill("t", "id int PRIMARY KEY, v text", numbered(60, ", 'a'").stream());
    source.fill("twin", "id int PRIMARY KEY, v text", numbered(61, ", 'a'").stream().skip(1));
    source.execute("UPDATE twin SET v = 'A' WHERE id = 7", "UPDATE twin SET v = 'a ' WHERE id = 8");
    Pair pair = new Pair(source, "t", source, "twin", Scope.WHOLE);
    assertThat(pair.uses(Fingerprint.JOIN)).isEqualTo(Fingerprint.JOIN);
    assertThat(pair.diff())
        .containsExactly("changed [7]", "changed [8]", "extra [61]", "missing [1]");
    List<Row> unmatched = new ArrayList<>();
    long rows =
        pair.with(
            (stores, comparison) -> {
              TableReader.Join join =
                  Pair.reader(stores, comparison, Side.SOURCE)
                      .joinTo(Pair.reader(stores, comparison, Side.TARGET))
                      .orElseThrow();
              TableReader.Half own = join.over(KeyRange.ALL).own();
              own.unmatched().accept(unmatched::add);
              return own.rows();
            });
    assertThat(rows).isEqualTo(60);
    assertThat(unmatched).as("the rows that leave the database").hasSize(3);
  }

  @Test
  void aResultIsWrittenAsItIs() {
    try (Stores stores = source.against(target)) {
      stores
          .writable(Side.SOURCE)
          .create(
              source.table("a result"),
              List.of(
                  new ResultTable.Heading("flag", ResultTable.Holds.BOOLEAN),
                  new ResultTable.Heading("n", ResultTable.Holds.INTEGER),
                  new ResultTable.Heading("order", ResultTable.Holds.TEXT)))
          .append(List.of(Row.of("1", "1", "it's \\ \ud83d\ude00"), Row.of("0", "0", null)));
      assertThat(Duration.between(stores.source().now(), Instant.now()).abs())
          .as("a clock in UTC")
          .isLessThan(Waiting.PATIENCE);
    }
    assertThat(source.query("SELECT \"order\" FROM \"a result\" WHERE flag AND n = 1"))
        .containsExactly("it's \\ \ud83d\ude00");
    assertThat(source.query("SELECT \"order\" FROM \"a result\" WHERE NOT flag AND n = 0"))
        .containsExactly((String) null);
  }

  /** This runs as a process, so that the heap is the one that users get. */
  @Test
  @Tag("heavy")
  void rowsOfAHundredMegabytesAreCompared(@TempDir Path folder) {
    String columns = "id int PRIMARY KEY, v " + engine().choose("text", "longtext", "text");
    String big = "INSERT INTO t VALUES (%d, concat(repeat('0123456789', 10000000), '%s'))";
    Stream.of(source, target).forEach(side -> side.fill("t", columns, Stream.of("0, 'small'")));
    source.execute(big.formatted(1, "a"), big.formatted(2, "a"));
    target.execute(big.formatted(1, "a"), big.formatted(2, "b"));
    Launch diff =
        Launch.run(
            folder,
            "diff",
            source.url(),
            "t",
            target.url(),
            "t",
            "--format",
            "text",
            "--fingerprint",
            "streamed");
    assertThat(diff.out())
        .as("%s", diff.err())
        .contains("id=2", "89a' -> ", "0 missing, 0 extra, 1 changed")
        .doesNotContain("not compared");

    Launch cramped =
        Launch.start(
            folder,
            Map.of("JAVA_OPTS", "-Xmx640m"),
            "diff",
            source.url(),
            "t",
            target.url(),
            "t",
            "--fingerprint",
            "streamed");
    assertThat(cramped.exit()).isEqualTo(2);
    assertThat(cramped.err()).contains("an eighth of the heap", "-Xmx");
  }

  @Test
  void aDroppedColumnAndALateKeyChangeNothing() {
    Stream.of(source, target)
        .forEach(
            side ->
                side.fill(
                    "t",
                    "gone int, id int NOT NULL",
                    numbered(40, "").stream().map(id -> "0, " + id)));
    source.execute("ALTER TABLE t DROP COLUMN gone", "ALTER TABLE t ADD PRIMARY KEY (id)");
    target.execute("ALTER TABLE t ADD PRIMARY KEY (id)", "DELETE FROM t WHERE id = 4");
    assertThat(Pair.of(source, target).diff()).containsExactly("missing [4]");
  }
}
