package dev.lockstep.connector.trino;

import dev.lockstep.contract.Counterpart;
import dev.lockstep.contract.PlainContract;
import dev.lockstep.contract.Sample;
import dev.lockstep.testing.LocalTrino;
import dev.lockstep.testing.Scratch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;

/** What Trino and Presto share. */
abstract class TrinoContract extends PlainContract {
  private static LocalTrino server;

  /** The server takes gigabytes, so it does not wait for the JVM's end. */
  @AfterAll
  static void stopServer() {
    server.close();
  }

  static void startServer(String engine) throws IOException {
    server = new LocalTrino(engine);
  }

  @Override
  protected Scratch scratch() {

    return scratches.on(
        Scratch.at(server.url("default")), "CREATE SCHEMA %s", "SELECT '%s'", server::url);
  }

  @Override
  protected String own(String type) {
    return type.equals("text") ? "varchar" : type;
  }

  @Override
  protected String create(String table, Map<String, String> columns, List<String> key) {
    return super.create(table, columns, List.of());
  }

  @Override
  protected String value(String type, String sql) {
    return (type.equals("json") && sql.startsWith("'") ? "json_parse(%s)" : "CAST(%s AS %s)")
        .formatted(sql, type);
  }

  /** The server takes minutes to plan the insert of a wider row. */
  @Override
  protected int maxColumns() {
    return 200;
  }

  @Override
  protected boolean cutsRanges() {
    return false;
  }

  @Override
  protected List<Sample> samples() {
    return List.of(
        Sample.of("boolean", "true", "false"),
        Sample.of("tinyint", "0", "-128"),
        Sample.of("bigint", "0", "1234567890123", "1234567890124", "-9223372036854775808")
            .or(random -> Sample.integer(random, 63, true)),
        Sample.of("decimal(38, 10)", "0", "100", "10.1", "10.4", "-10.1")
            .or(random -> Sample.decimal(random, 38, 10)),
        Sample.of("decimal(5, 5)", "0", "-0.5", "0.5"),
        Sample.of("real", "0", "0.1", "0.10000001", "NaN", "-Infinity", "1e-45")
            .or(random -> Sample.floating(random, true)),
        Sample.of(
                "double",
                "-0",
                "1e-15",
                "9e-15",
                "1e30",
                "1e23",
                "Infinity",
                "NaN",
                "0.3",
                "0.30000000000000004",
                "5e-324")
            .or(random -> Sample.floating(random, false)),
        Sample.ofTexts("varchar"),
        Sample.of("char(5)", "", "a", " a", "a\t"),
        Sample.ofSql("varbinary", "X''", "X'00'", "X'0000'", "X'ff5c27'")
            .or(random -> "X'" + Sample.hex(random) + "'"),
        Sample.of(
            "uuid", "00000000-0000-0000-0000-000000000002", "ffffffff-0000-0000-0000-000000000001"),
        Sample.of("date", "0002-01-01", "1582-10-10", "1970-01-01", "9999-12-31"),
        Sample.of("time", "00:00:00", "00:00:00.001", "23:59:10"),
        Sample.of(
            "timestamp",
            "1500-01-01 00:00:00",
            "1969-12-31 23:59:59.999",
            "2026-03-29 02:30:00",
            "2026-03-29 02:30:00.1"),
        Sample.of(
            "timestamp with time zone",
            "2026-03-29 02:30:00 UTC",
            "2026-03-29 02:30:00 Asia/Tokyo",
            "2026-03-29 02:30:00.01 -03:30"),
        Sample.of("json", "null", "{}", "[1,2]", "[2,1]", "\"1\"", "1"),
        Sample.ofSql(
            "array(varchar)",
            "ARRAY[]",
            "ARRAY[NULL]",
            "ARRAY['NULL']",
            "ARRAY['']",
            "ARRAY['a', 'b']",
            "ARRAY['a,b']",
            "ARRAY['\"']",
            "ARRAY['\\']"),
        Sample.ofSql(
            "array(array(double))",
            "ARRAY[ARRAY[1], ARRAY[2]]",
            "ARRAY[ARRAY[1, 2]]",
            "ARRAY[ARRAY[0.1e0]]"),
        Sample.ofSql(
            "map(varchar, integer)",
            "MAP()",
            "MAP(ARRAY['a'], ARRAY[1])",
            "MAP(ARRAY['a'], ARRAY[NULL])"));
  }

  @Override
  protected List<Counterpart> counterparts() {
    return Stream.concat(
            Stream.of(
                    "boolean",
                    "bigint",
                    "real",
                    "double precision",
                    "char(9)",
                    "uuid",
                    "date",
                    "time",
                    "timestamp")
                .map(type -> Counterpart.of(type, type)),
            Stream.of(
                Counterpart.of("numeric", "decimal(38, 4)"),
                Counterpart.of("text", "varchar"),
                Counterpart.of("bytea", "varbinary"),
                Counterpart.of("uuid", "varchar"),
                Counterpart.of("timestamptz", "timestamp with time zone"),
                Counterpart.of("jsonb", "json")))
        .toList();
  }
}
