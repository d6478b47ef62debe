package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;

/** Exports, checked against the tables that they came from. */
@Tag("postgres")
@Tag("duckdb")
class FilesIT {
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  private Launch diff(Object... arguments) {
    return Launch.run(folder, Stream.concat(Stream.of("diff"), Stream.of(arguments)).toArray());
  }

  @Test
  void postgresOwnCsv() throws IOException, SQLException {
    Scratch db = scratches.on(Engine.POSTGRES);
    db.fill(
        "t",
        "id bigint PRIMARY KEY, amount numeric, note text, paid boolean, made timestamptz, data"
            + " bytea, tags text[], doc jsonb, rate real",
        Stream.of(
            "1, 123456789012345678901234567890.10, '', true, '2026-01-31 12:00:00.5Z', '\\x00ff',"
                + " '{a,\"b c\"}', '{\"a\": 1}', 0.1",
            "2, 'NaN', E'007,\"\\n#', false, 'infinity', '', '{}', 'null', 'Infinity'",
            "3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL"));
    Path export = folder.resolve("it's [1].csv");
    try (Connection connection = db.connections().open();
        OutputStream out = Files.newOutputStream(export)) {
      connection
          .createStatement()
          .execute("SET TimeZone = 'Asia/Kathmandu'; SET bytea_output = hex");
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyOut("COPY t TO STDOUT CSV HEADER", out);
    }
    Launch same = diff(db.url(), "t", export.getFileName());
    assertThat(same.exit()).as("%s", same).isZero();

    Files.writeString(export, Files.readString(export).replace("890.10,\"\"", "891.10,"));
    assertThat(
            diff(export, db.url(), "t", "--format", "jsonl")
                .records()
                .get(0)
                .path("columns")
                .fieldNames())
        .toIterable()
        .containsExactly("amount", "note");

    Files.writeString(export, Files.readString(export) + "4,1,\"never closed\n");
    assertThat(diff(db.url(), "t", "duckdb://" + export).exit()).isEqualTo(2);
  }

  @Test
  void duckDbsOwnCsvAndParquet() {
    Scratch db = scratches.on(Engine.DUCKDB);
    db.fill(
        "t",
        "id int PRIMARY KEY, amount decimal(38, 2), made timestamp, data blob, tags varchar[], pair"
            + " struct(x int, y varchar), id2 uuid",
        Stream.of(
            "1, 10.10, '2026-01-31 12:00:00.5', unhex('00ff41'), ['a', 'b, c', NULL], row(1,"
                + " 'it''s'), 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'",
            "2, NULL, NULL, unhex('41'), [], NULL, NULL"));
    db.execute(
        "COPY t TO '" + folder.resolve("t.parquet") + "'",
        "COPY t TO '" + folder.resolve("t.csv.gz") + "' (DELIMITER ';', NULLSTR '\\N')");
    for (Launch same :
        List.of(
            diff(db.url(), "t", "t.parquet"),
            diff("duckdb://", "t.parquet", "duckdb:///t.csv.gz?nullstr=\\N", "t", "-k", "id"))) {
      assertThat(same.exit()).as("%s", same).isZero();
    }
    db.execute("DELETE FROM t WHERE id = 2");
    assertThat(diff(db.url(), "t", "./*.parquet", "-c", "amount", "-m", "result").out())
        .isEqualTo("+ 2, None\n");
    assertThat(db.query("SELECT id_b FROM result")).containsExactly("2");
    assertThat(diff(db.url(), "t", "./none.csv").err()).contains("No files found");
    assertThat(diff("duckdb:///none.db", "t", "t").err()).contains("is not a file");
    assertThat(folder.resolve("none.db")).doesNotExist();
  }

  @Test
  void filesThatCannotBeReadAsOneTableAreRefusedWithTheCause() throws IOException {
    Scratch db = scratches.on(Engine.DUCKDB);
    db.fill("t", "id int PRIMARY KEY, v int", Stream.of("1, 1", "2, 2"));
    db.execute(
        "COPY (SELECT 1 id, 1 v) TO '" + folder.resolve("1.parquet") + "'",
        "COPY (SELECT 2 id, 2.4 v) TO '" + folder.resolve("2.parquet") + "'");
    assertThat(diff(db.url(), "t", "./*.parquet").err()).contains("2.parquet differ in their");
    assertThat(diff(db.url(), "t", "duckdb://" + folder + "/*.parquet?union_by_name=false").err())
        .contains("2.parquet differ in their");
    assertThat(diff(db.url(), "t", "duckdb://" + folder + "/*.parquet?union_by_name=true").out())
        .isEqualTo("- 2, 2\n+ 2, 2.4\n");
  }
}
