package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.LocalH2;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Inputs of which "equal" would say nothing, since what differs would not be compared. */
@Tag("postgres")
class NothingComparedIT {
  @RegisterExtension static final LocalH2 H2 = new LocalH2();
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;
  private Scratch source;
  private Scratch target;

  @BeforeEach
  void fill() {
    source = scratches.on(Engine.POSTGRES);
    target = scratches.on(Engine.POSTGRES);
    String columns = "id int PRIMARY KEY, amount int, gone date";
    source.fill("t", columns, Stream.of("1, 10, '9999-12-31'"));
    target.fill("t", columns, Stream.of("1, 11, '9999-12-31'"));
    Stream.of(source, target)
        .forEach(side -> side.fill("other", "id int PRIMARY KEY", Stream.of("7")));
  }

  private Ran onSchema(String command, String... options) {
    return Ran.lockstep(
        Stream.concat(
                Stream.of(command, source.url(), "public.*", target.url(), "public.*"),
                Stream.of(options))
            .toArray());
  }

  private Path config(String targetUrl, String tables) throws IOException {
    return Files.writeString(
        folder.resolve("shop.yaml"),
        "name: shop\nsource: %s\ntarget: %s\ntables: %s\n"
            .formatted(source.url(), targetUrl, tables));
  }

  @ParameterizedTest
  @CsvSource({
    "-c, amout, 'columns: [amout]', amout to compare",
    "--ignore, amout, 'ignore: [amout]', amout to ignore",
    "--rename, amout=amount, 'rename: {amout: amount}', amout to rename",
    "--soft-delete, delted, 'soft-delete: delted', delted to mark",
    "--tolerance, amout:1, 'tolerance: {amout: 1}', amout to give a tolerance"
  })
  void anOptionThatMatchesNothingIsRefusedByEveryCommand(
      String flag, String value, String key, String cause) throws IOException {
    for (String command : List.of("diff", "count", "summary")) {
      onSchema(command, flag, value).isRefused("no table has a column " + cause);
    }
    Path config = config(target.url(), "[{source: public.*, " + key + "}]");
    for (String command : List.of("diff", "schema", "watch")) {
      Ran.lockstep(command, config).isRefused(cause);
    }
    assertThat(Ran.lockstep("doctor", config).exits(2).out()).contains(cause);
  }

  @Test
  void anOptionNeedFitOnlyOneTableOfASchema() {
    onSchema("diff", "-c", "amount").exits(1);
    onSchema("diff", "--ignore", "amount").exits(0);
    onSchema("diff", "-w", "id = 7").exits(0);
    Ran.between("diff", source, target, "--ignore", "amout")
        .isRefused("public.t has no column amout");
  }

  @Test
  void aFilterThatHidesEveryRowGivesNoVerdict() throws IOException {
    Ran.between("diff", source, target, "--soft-delete", "gone").isRefused("gone marks every row");
    Ran.between("diff", source, target, "-w", "id < 0").isRefused("no row on either side meets");
    onSchema("diff", "-w", "id < 0").isRefused("public.*: no row");
    assertThat(
            Ran.lockstep("doctor", config(target.url(), "[{source: t, where: id < 0}]"))
                .exits(2)
                .out())
        .contains("no row on either side meets");
    Ran.between("diff", source, target, "--soft-delete", "gone", "--allow-empty-tables").exits(0);
    Ran.between("diff", source, target, "-w", "id < 0", "--allow-empty-tables").exits(0);
    Stream.of(source, target).forEach(side -> side.execute("DELETE FROM t"));
    Ran.between("diff", source, target, "--soft-delete", "gone", "-w", "id < 0").exits(0);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4", "MARIADB", "DUCKDB"})
  @Tag("mysql")
  @Tag("mariadb")
  @Tag("duckdb")
  void aTableIsNotComparedWithItself(Engine engine) {
    Scratch one = scratches.on(engine);
    one.fill("t", "id int PRIMARY KEY, v int", Stream.of("1, 1", "2, 2"));
    one.fill("u", "id int PRIMARY KEY, v int", Stream.of("1, 1", "2, 2"));
    String alias = one.url().replace("127.0.0.1", "localhost");
    Ran.lockstep("diff", one.url(), "t", "t").isRefused("very same table");
    Ran.lockstep("diff", one.url(), "t", "t", "--rename", "id=id").isRefused("very same table");
    Ran.lockstep(
            "repair",
            one.url(),
            "t",
            alias,
            "t",
            "-w",
            "id = 1",
            "--target-where",
            "id = 2",
            "--apply")
        .isRefused("one table");
    Ran.lockstep("diff", one.url(), "*", alias, "*").isRefused("very same table");
    Ran.lockstep("diff", one.url(), "t", alias, "u").exits(0);
    Ran.lockstep("diff", one.url(), "t", alias, "t", "-w", "id = 1", "--target-where", "id = 2")
        .exits(1);
  }

  @Test
  @Tag("jdbc")
  void norByTwoJdbcUrlsOfThisMachine() throws SQLException {
    String url = H2.newDatabase().replace("h2://sa@", "jdbc:h2:tcp://").replace("?", ";USER=sa;");
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE t (id int PRIMARY KEY)");
      Ran.lockstep("diff", url, "t", url.replace("127.0.0.1", "localhost"), "t")
          .isRefused("very same table");
    }
  }

  @Test
  @Tag("duckdb")
  void norAFileNorAWatchsSource() throws IOException {
    Path file = Files.writeString(folder.resolve("a.csv"), "id\n1\n");
    Ran.lockstep("diff", file, Files.createSymbolicLink(folder.resolve("b.csv"), file))
        .isRefused("very same table");
    Ran.lockstep("diff", file, folder.resolve("a*.csv")).isRefused("very same table");
    Ran.lockstep("diff", file, Files.copy(file, folder.resolve("c.csv"))).exits(0);
    Ran.lockstep("watch", config(source.url().replace("127.0.0.1", "localhost"), "[t]"))
        .isRefused("very same table");
  }

  @Test
  @Tag("duckdb")
  void aColumnThatOnlyALaterFileHasIsNotPassedOver() throws IOException {
    Files.writeString(folder.resolve("1.csv"), "id,v\n1,a\n");
    Files.writeString(folder.resolve("2.csv"), "id,v,extra\n2,b,9\n");
    target.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, 'a'", "2, 'b'"));
    Ran.lockstep("diff", folder.resolve("*.csv"), target.url(), "t").isRefused("the column extra");
  }

  @Test
  void someColumnsOfATableWithNoKeyNeedOne() {
    source.fill("t", "id int, price int", Stream.of("1, 10", "2, 20"));
    target.fill("t", "id int, price int", Stream.of("1, 20", "2, 10"));
    Ran.between("diff", source, target, "-c", "price").isRefused("has no key", "-k");
    Ran.between("repair", source, target, "-c", "price", "--apply").isRefused("has no key");
    assertThat(Ran.between("diff", source, target, "-c", "price", "-k", "id").exits(1).err())
        .contains("2 changed");
    Ran.between("diff", source, target, "-c", "%").exits(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL_8_4", "MARIADB"})
  @Tag("mysql")
  @Tag("mariadb")
  void aWildcardNeedsAGrantOnTheWholeSchema(Engine engine) {
    Scratch one = scratches.on(engine);
    Scratch two = scratches.on(engine);
    String user = "'" + one.name() + "'@'%'";
    one.execute("CREATE USER " + user);
    for (Scratch side : List.of(one, two)) {
      side.fill("t", "id int PRIMARY KEY", Stream.of("1"));
      side.fill("hidden", "id int PRIMARY KEY", Stream.of(side.equals(one) ? "1" : "2"));
      side.execute("GRANT SELECT ON t TO " + user);
    }
    UnaryOperator<String> as = url -> url.replace("root@", one.name() + "@");
    Ran.lockstep("diff", as.apply(one.url()), "*", as.apply(two.url()), "*")
        .isRefused("may have more tables", "GRANT SELECT ON");
    Ran.lockstep("diff", as.apply(one.url()), "t", as.apply(two.url()), "t").exits(0);
    Stream.of(one, two)
        .forEach(side -> side.execute("GRANT SELECT ON " + side.name() + ".* TO " + user));
    assertThat(
            Ran.lockstep("diff", as.apply(one.url()), "*", as.apply(two.url()), "*").exits(1).err())
        .doesNotContain("may have more tables");
  }

  @Test
  @Tag("postgis")
  void aNotNullThatIsNotValidatedIsNotTrusted() throws IOException {
    try (LocalPostgres server = Servers.postgres18()) {
      for (String table : List.of("a", "b")) {
        server.execute(
            "postgres",
            "CREATE TABLE %s (id int UNIQUE, v text)".formatted(table),
            "INSERT INTO %s SELECT generate_series(1, 20000), 'same'".formatted(table),
            "INSERT INTO %s VALUES (NULL, '%1$s')".formatted(table),
            "ALTER TABLE %s ADD CONSTRAINT nn NOT NULL id NOT VALID".formatted(table));
      }
      for (String algorithm : List.of("hashdiff", "joindiff")) {
        Ran.lockstep("diff", server.url("postgres"), "a", "b", "-a", algorithm).exits(1);
        assertThat(
                Ran.lockstep("diff", server.url("postgres"), "a", "b", "-a", algorithm, "-k", "id")
                    .exits(1)
                    .err())
            .contains("1 changed");
      }
    }
  }

  @Test
  void norOneThatAChildTableLacks() {
    for (Scratch side : List.of(source, target)) {
      side.execute(
          Servers.POSTGRES_MAJOR < 18
              ? "CREATE TABLE parent (id int PRIMARY KEY, v text)"
              : "CREATE TABLE parent (id int NOT NULL NO INHERIT UNIQUE, v text)",
          "CREATE TABLE child () INHERITS (parent)",
          "ALTER TABLE child ALTER id DROP NOT NULL",
          "INSERT INTO parent SELECT generate_series(1, 20000), 'same'",
          "INSERT INTO child VALUES (NULL, '" + side.name() + "')");
    }
    Ran.lockstep("diff", source.url(), "parent", target.url(), "parent").exits(1);
  }
}
