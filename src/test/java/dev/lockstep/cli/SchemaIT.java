package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Whole schemas, copied faithfully and with one thing left out. */
class SchemaIT {
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  private static String script(String engine) throws IOException {
    return Files.readString(Path.of("src/test/resources/schemas", engine + ".sql"));
  }

  private static Ran schema(Scratch source, Scratch target, Object... options) {
    return Ran.lockstep(
        Stream.concat(Stream.of("schema", source.url(), "*", target.url(), "*"), Stream.of(options))
            .toArray());
  }

  /** Each that counts, as its aspect, its table without the schema, and its subject. */
  private static List<String> differences(Ran ran) {
    return ran.records().stream()
        .filter(record -> List.of("harmful", "minor").contains(record.path("impact").asText()))
        .map(
            record ->
                StringUtils.normalizeSpace(
                    String.join(
                        " ",
                        record.path("aspect").asText(),
                        record.path("table").asText().replaceFirst("^[^.]*\\.?", ""),
                        record.path("column").asText(""),
                        record.path("object").asText(""))))
        .toList();
  }

  /** Each line has SQL that spoils a fresh copy of the target, and what must then be listed. */
  private static void eachOmissionIsNamed(Scratch source, Scratch faithful, String omissions) {

    LocalPostgres postgres =
        Stream.of(Side.values())
            .map(Servers::postgres)
            .filter(each -> each.url(faithful.name()).equals(faithful.url()))
            .findFirst()
            .orElseThrow();
    String name = faithful.name() + "_spoilt";
    Scratch spoilt =
        new Scratch(Engine.POSTGRES, name, postgres.url(name), () -> postgres.connect(name));
    SoftAssertions.assertSoftly(
        softly ->
            omissions
                .lines()
                .map(line -> line.split(" => ?", -1))
                .forEach(
                    omission -> {
                      postgres.execute(
                          "postgres",
                          "CREATE DATABASE "
                              + name
                              + " TEMPLATE "
                              + faithful.name()
                              + Servers.FILE_COPY);
                      try {
                        spoilt.execute(omission[0]);
                        Ran ran = schema(source, spoilt, "--format", "jsonl");
                        softly
                            .assertThat(String.join("; ", differences(ran)) + " " + ran.exit())
                            .as("%s: %s", omission[0], ran)
                            .isEqualTo(omission[1] + (omission[1].isEmpty() ? " 0" : " 1"));
                      } finally {
                        postgres.execute("postgres", "DROP DATABASE " + name + " WITH (FORCE)");
                      }
                    }));
  }

  @Test
  @Tag("postgis")
  void aDumpListsNothingAndEachOmissionIsNamed() throws IOException {
    Scratch source = scratches.on(Engine.POSTGRES);
    Scratch target = scratches.on(Engine.POSTGRES);
    source.execute(script("postgresql"));
    Launch.program(
            folder,
            Map.of(
                "PATH", Servers.installed("postgis").resolve("bin") + ":" + System.getenv("PATH")),
            "bash",
            "-ec",
            "set -o pipefail; pg_dump "
                + source.url()
                + " | psql -q -v ON_ERROR_STOP=1 "
                + target.url())
        .exits(0);

    assertThat(schema(source, target, "--all").exits(0).out()).isEmpty();
    assertThat(
            Ran.lockstep("repair", source.url(), "*", target.url(), "*", "--sequences")
                .exits(0)
                .out())
        .isEmpty();
    eachOmissionIsNamed(
        source,
        target,
        """
        ALTER INDEX by_name RENAME TO a; ALTER TABLE orders RENAME CONSTRAINT sane TO b; ALTER TRIGGER touch ON customers RENAME TO c; ALTER FUNCTION touch RENAME TO d; ALTER SEQUENCE document_numbers RENAME TO e; ALTER TABLE events_2026 RENAME TO f; ALTER TYPE tier RENAME TO g =>
        CREATE INDEX ON orders (price); ALTER TABLE refunds ADD UNIQUE (reason, number); ALTER TYPE tier ADD VALUE 'new' =>
        DROP INDEX by_name => index customers by_name
        UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'by_customer'::regclass => index orders by_customer
        DROP INDEX by_customer; CREATE INDEX ON orders (state, customer) => index orders by_customer
        DROP INDEX recent => index events recent
        DROP INDEX one_open => unique orders one_open
        DROP INDEX one_open; CREATE UNIQUE INDEX ON orders (customer) WHERE state = 'new' => unique orders one_open
        ALTER TABLE customers DROP CONSTRAINT one_email => unique customers one_email
        ALTER TABLE orders ADD CONSTRAINT more UNIQUE (price) => unique orders more
        ALTER TABLE orders DROP CONSTRAINT no_overlap => unique orders no_overlap
        ALTER TABLE refunds DROP CONSTRAINT refunds_pkey => key refunds refunds_pkey
        ALTER TABLE orders DROP CONSTRAINT of_customer => foreign-key orders of_customer
        ALTER TABLE orders DROP CONSTRAINT of_customer, ADD FOREIGN KEY (customer) REFERENCES customers => foreign-key orders of_customer
        ALTER TABLE orders DROP CONSTRAINT of_customer, ADD FOREIGN KEY (customer) REFERENCES customers ON DELETE CASCADE NOT VALID => foreign-key orders of_customer
        ALTER TABLE orders DISABLE TRIGGER ALL => foreign-key orders of_customer
        ALTER TABLE orders DROP CONSTRAINT known_state => check orders known_state
        ALTER TABLE orders DROP CONSTRAINT sane, ADD CHECK (quantity BETWEEN 1 AND 99 AND quantity <> 13) NOT VALID => check orders sane
        ALTER DOMAIN percent DROP CONSTRAINT percent_check => check customers percent_check
        ALTER TABLE customers ALTER name DROP NOT NULL => nullability customers name
        ALTER TYPE tier RENAME VALUE 'gold' TO 'silver' => type customers tier
        ALTER TABLE customers ALTER id DROP DEFAULT => sequence customers id; grant customers pg_monitor on the sequence of id
        ALTER TABLE orders ALTER id DROP IDENTITY => sequence orders id
        ALTER SEQUENCE customers_id_seq INCREMENT 2 => sequence customers id
        DROP SEQUENCE tickets => sequence tickets
        ALTER TABLE customers ALTER tier DROP DEFAULT => default customers tier
        ALTER TABLE orders ALTER price SET DEFAULT 1.50 => default orders price
        ALTER TABLE orders ALTER total DROP EXPRESSION => generated orders total
        ALTER TABLE orders ALTER total SET EXPRESSION AS (quantity + 1 * price) => generated orders total
        DROP TRIGGER touch ON customers => trigger customers touch
        ALTER TABLE customers DISABLE TRIGGER touch => trigger customers touch
        CREATE OR REPLACE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END' => trigger customers touch
        ALTER TABLE customers ALTER email TYPE text COLLATE "C" => collation customers email
        DROP TABLE events_2025 => partition events events_2025
        ALTER TABLE refunds DISABLE ROW LEVEL SECURITY => row-security refunds
        ALTER POLICY explained ON refunds USING (true) => row-security refunds explained
        REVOKE INSERT ON customers FROM pg_monitor => grant customers pg_monitor
        REVOKE USAGE ON customers_id_seq FROM pg_monitor => grant customers pg_monitor on the sequence of id
        ALTER FUNCTION spent SECURITY DEFINER => routine spent(integer)
        DROP VIEW open_orders => view open_orders
        DROP INDEX one_taking => view takings
        ALTER TABLE refunds SET UNLOGGED => table refunds
        ALTER DOMAIN percent SET NOT NULL => check customers percent
        ALTER TABLE events_2025 ALTER customer SET NOT NULL => check events events_2025
        CREATE RULE keep AS ON DELETE TO refunds DO INSTEAD NOTHING => trigger refunds keep
        CREATE TRIGGER twice BEFORE UPDATE ON customers FOR EACH ROW WHEN (OLD.name <> NEW.name) EXECUTE FUNCTION touch() => trigger customers twice
        ALTER FUNCTION touch SECURITY DEFINER => trigger customers touch
        DROP INDEX by_case; CREATE INDEX ON refunds (reason) => index refunds by_case
        REFRESH MATERIALIZED VIEW takings WITH NO DATA => view takings
        """);
  }

  @Test
  @Tag("pipelines")
  @Tag("heavy")
  void pgloadersCopyListsOnlyWhatItLost() throws IOException {
    Scratch source = scratches.on(Engine.MARIADB);
    Scratch target = scratches.on(Engine.POSTGRES);
    String[] script = script("mysql").split("-- pgloader.*", -1);
    source.execute(script[0]);
    Path load =
        Files.writeString(
            folder.resolve("shop.load"),
            "LOAD DATABASE FROM %s INTO %s ALTER SCHEMA '%s' RENAME TO 'public';"
                .formatted(
                    source.url().replace("mariadb:", "mysql:"), target.url(), source.name()));
    Launch.program(folder, Map.of(), "pgloader", "--root-dir", folder.toString(), load.toString())
        .exits(0);

    // Its rules for casting drop these.
    assertThat(
            schema(source, target)
                .out()
                .lines()
                .filter(line -> line.endsWith("[harmful]"))
                .map(line -> line.replaceFirst(".*  touched: ", "")))
        .containsExactly("NOT NULL -> NULL  [harmful]", "current_timestamp() -> none  [harmful]");
    target.execute(
        "ALTER TABLE customers ALTER touched SET NOT NULL, ALTER touched SET DEFAULT now()");
    Ran faithful = schema(source, target).exits(0);
    assertThat(faithful.out().lines()).allMatch(line -> line.endsWith("[cannot tell]"));
    assertThat(faithful.err()).contains("the definitions agree", "harmless", "--all lists");
    Ran.lockstep("repair", source.url(), "*", target.url(), "*", "--sequences").exits(0);

    eachOmissionIsNamed(
        source,
        target,
        """
        ALTER TABLE orders DROP CONSTRAINT of_customer => foreign-key orders of_customer
        ALTER TABLE orders DROP CONSTRAINT of_customer, ADD FOREIGN KEY (customer) REFERENCES customers => foreign-key orders of_customer
        DO $$BEGIN EXECUTE 'DROP INDEX ' || (SELECT indexname FROM pg_indexes WHERE indexname LIKE '%one_email'); END$$ => unique customers one_email
        DO $$BEGIN EXECUTE 'DROP INDEX ' || (SELECT indexname FROM pg_indexes WHERE indexname LIKE '%by_time'); END$$ => index orders by_time
        ALTER TABLE orders ALTER price SET DEFAULT 5 => default orders price
        ALTER TABLE customers ALTER active DROP DEFAULT => default customers active
        ALTER TABLE orders ALTER id DROP DEFAULT => sequence orders id
        ALTER TABLE orders ALTER price TYPE numeric(9, 1) => type orders price
        ALTER TABLE customers DISABLE TRIGGER USER => trigger customers touched
        """);
    source.execute(script[1]);
    assertThat(differences(schema(source, target, "--format", "jsonl")))
        .containsExactly(
            "table codes",
            "table events",
            "column orders total",
            "check orders sane",
            "trigger orders stamp",
            "trigger orders doubled");
  }

  private void withinOneEngine(Engine engine) throws IOException {
    Scratch source = scratches.on(engine);
    String script = script("mysql");
    String trust = "SET GLOBAL log_bin_trust_function_creators = 1";
    source.execute(trust, script);
    """
    one_email => another_name =>
    UNIQUE KEY one_email => KEY one_email => unique customers one_email
    one_email (email) => one_email (email(9)) => unique customers one_email
    KEY by_time (placed, price), => => index orders by_time
    ON DELETE CASCADE => => foreign-key orders of_customer
    AND 99 => AND 98 => check orders sane
    DEFAULT 4.50 => => default orders price
    'gold' => 'silver' => type customers tier
    (quantity + 1) * => quantity + 1 * => generated orders total
    ON UPDATE CURRENT_TIMESTAMP => => trigger customers touched
    NOW() => NULL => trigger orders stamp
    COLLATE utf8mb4_bin => => collation customers name
    PARTITION old VALUES LESS THAN (2026), => => partition events old
    price > 100 => price > 10 => view big_orders
    n * 2 => n * 3 => routine twice
    'basic', 'gold' => 'gold', 'basic' => type customers tier
    FOLLOWS stamp => PRECEDES stamp => trigger orders stamp
    ENGINE = InnoDB => ENGINE = MEMORY => table codes
    '007' => '7' => default codes code
    """
        .lines()
        .map(line -> line.split(" ?=> ?", -1))
        .forEach(
            change -> {
              Scratch target = scratches.on(engine);
              target.execute(script.replace(change[0], change[1]));
              assertThat(
                      String.join("; ", differences(schema(source, target, "--format", "jsonl"))))
                  .as(change[0])
                  .isEqualTo(change[2]);
            });
  }

  @Test
  @Tag("mysql")
  @Tag("heavy")
  void withinMySql() throws IOException {
    withinOneEngine(Engine.MYSQL_8_4);
  }

  @Test
  @Tag("mariadb")
  @Tag("heavy")
  void withinMariaDb() throws IOException {
    withinOneEngine(Engine.MARIADB);
  }

  @Test
  @Tag("mysql")
  void acrossEnginesWhatCannotBeComparedOrSeenDoesNotCount() throws IOException {
    Scratch source = scratches.on(Engine.MYSQL_8_4);
    Scratch target = scratches.on(Engine.POSTGRES);
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, a int DEFAULT 1 CHECK (a BETWEEN 1 AND 9), b int CHECK"
            + " (b > 0), c int CHECK (c > 0), d text, KEY by_c (c))",
        "CREATE USER " + source.name(),
        "GRANT SELECT ON " + source.name() + ".* TO " + source.name());
    target.execute(
        "CREATE TABLE t (id bigint PRIMARY KEY, a int DEFAULT 1 CHECK (a >= 1 AND a <= 9), b int"
            + " CHECK (sign(b) = 1), c int CHECK (c > 5), d text)");
    Path config =
        Files.writeString(
            folder.resolve("shop.yaml"),
            "{name: shop, source: '%s', target: '%s', tables: [t], accept: [index *.t by_c, index other]}"
                .formatted(source.url().replace("root@", source.name() + "@"), target.url()));

    Ran ran = Ran.lockstep("schema", config).exits(1);
    assertThat(ran.out().replace(source.name() + ".", "").lines())
        .containsExactly(
            "check        t  t_chk_3: ((`c` > 0)) -> (c > 5)  [harmful]",
            "check        t  t_chk_2: ((`b` > 0)) -> (sign(b::double precision) = 1::double"
                + " precision)  [cannot tell]",
            "trigger      *  hidden from an account without TRIGGER -> not compared  [cannot"
                + " tell]");
    assertThat(ran.err())
        .contains("3 harmless, 1 accepted", "accept names no difference: index other");
    target.execute("ALTER TABLE t DROP CONSTRAINT t_c_check, ADD CHECK (c > 0)");
    Ran.lockstep("schema", config).exits(0);
    assertThat(Ran.lockstep("schema", config, "--all").exits(1).out())
        .contains("id: int -> bigint  [harmless]", "by_c: (c) -> none  [accepted]");
  }
}
