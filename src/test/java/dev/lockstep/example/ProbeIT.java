package dev.lockstep.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.load.LoadSync;
import dev.lockstep.sql.Sql;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Loading;
import dev.lockstep.testing.LocalH2;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What guards the connectors that no server has tried, on an engine that can be made to err. */
@Tag("jdbc")
class ProbeIT {
  @RegisterExtension static final LocalH2 SERVER = new LocalH2();
  @RegisterExtension final Scratches scratches = new Scratches();
  @RegisterExtension final Cloud cloud = new Cloud();

  private static final String COLUMNS = "id int PRIMARY KEY, note varchar(40)";

  private static Scratch flawed(String flaw) {
    return Scratch.at(SERVER.newDatabase().replace("h2:", flaw + ":"));
  }

  private static void fill(Scratch side, String last) {
    side.fill(
        "t",
        COLUMNS,
        IntStream.rangeClosed(1, 99).mapToObj(id -> id + ", " + (id == 99 ? last : "'a'")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          miscounting; the probe's checksum of a value of type CHARACTER VARYING(40) was wrong
          cutting; the probe's checksum of a value of type CHARACTER VARYING(40) was wrong
          failing; the probe of its checksum failed
          narrow; a row's text could pass the 200 bytes
          """)
  void aChecksumThatCannotBeTrustedIsNotUsed(String flaw, String why) {
    Scratch source = scratches.on(Engine.POSTGRES);
    Scratch target = flawed(flaw);
    fill(source, "repeat('x', 30)");
    fill(target, "repeat('x', 31)");
    Ran diff = Ran.between("diff", source, target, "--verbose").exits(1);
    assertThat(diff.err())
        .contains(
            "on the target, " + why,
            "so it is streamed",
            "with the streamed fingerprint",
            "1 changed")
        .containsOnlyOnce("has not been run against a real server");
  }

  @Test
  void aSoundChecksumIsUsed() {
    Scratch source = scratches.on(Engine.POSTGRES);
    Scratch target = Scratch.at(SERVER.newDatabase());
    Stream.of(source, target).forEach(side -> fill(side, "'a'"));
    assertThat(Ran.between("diff", source, target, "--verbose").exits(0).err())
        .contains("with the portable fingerprint")
        .doesNotContain("streamed", "real server");
  }

  @Test
  void aTargetThatHasNoEmptyTextMayHoldNullForIt() {
    Scratch postgres = scratches.on(Engine.POSTGRES);
    Scratch emptyless = flawed("emptyless");
    fill(postgres, "''");
    fill(emptyless, "NULL");
    assertThat(Ran.between("diff", postgres, emptyless).exits(0).err())
        .contains("the target cannot hold an empty value");
    Ran.between("diff", emptyless, postgres).exits(1);
    fill(postgres, "' '");
    Ran.between("diff", postgres, emptyless).exits(1);
  }

  /** SQL Server is loaded from by the same code. */
  @ParameterizedTest
  @ValueSource(strings = {"h2", "failing"})
  @Tag("bigquery")
  void itIsASourceOfLoadsWithOrWithoutItsChecksum(String scheme) {
    Scratch source = flawed(scheme);
    String table = Sql.quote(cloud.t);
    source.fill(
        table,
        "\"id\" bigint PRIMARY KEY, \"note\" varchar(9)",
        IntStream.rangeClosed(1, 25).mapToObj(n -> 10 * n + ", 'a'"));
    Loading loading = new Loading(source, cloud, Servers.newFolder());
    loading.config("batch-size: 10");
    loading.run();
    source.execute("INSERT INTO " + table + " VALUES (15, 'late'), (300, 'new')");
    loading.run();
    assertThat(cloud.ids())
        .containsExactlyInAnyOrderElementsOf(source.query("SELECT \"id\" FROM " + table));
    source.execute("UPDATE " + table + " SET \"note\" = 'b' WHERE \"id\" = 20");
    assertThat(loading.<Long>with(loader -> new LoadSync(loader, true).counts().changed()))
        .isEqualTo(1);
  }
}
