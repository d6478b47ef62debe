package dev.lockstep.connector.postgres;

import dev.lockstep.contract.Sample;
import dev.lockstep.contract.WritableContract;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("postgres")
class PostgresContractIT extends WritableContract {
  @Override
  protected Engine engine() {
    return Engine.POSTGRES;
  }

  @Override
  protected void prepare(Scratch database) {
    database.execute(
        "CREATE TYPE mood AS ENUM ('a', 'b')",
        "CREATE TYPE pair AS (x int, y text)",
        "CREATE TYPE nest AS (p pair, j jsonb, n numeric[])",
        "CREATE DOMAIN price AS numeric(9, 2)");
  }

  @Override
  protected List<Sample> samples() {
    // The third and fourth are 1 and 2^32 microseconds after PostgreSQL's epoch.
    String[] moments = {
      "2000-01-01 00:00+00",
      "1999-12-31 23:59:59.999999+00",
      "2000-01-01 00:00:00.000001+00",
      "2000-01-01 01:11:34.967296+00",
      "1999-12-31 22:48:25.032703+00",
      "1970-01-01 00:00+00",
      "4714-11-24 00:00+00 BC",
      "infinity",
      "-infinity",
      "0044-03-15 00:00+00 BC",
      "0044-03-15 00:00+00",
      "294276-01-01 00:00:00.000001+00",
      "294276-01-01 00:00:00.000002+00"
    };
    return List.of(
        Sample.of("boolean", "true", "false"),
        Sample.of("smallint", "0", "1", "-1", "-32768"),
        Sample.of("integer", "0", "1", "-1", "2147483647"),
        Sample.of(
                "bigint",
                "0",
                "1",
                "4294967296",
                "4294967297",
                "-1",
                "-4294967296",
                "1234567890123",
                "1234567890124",
                "-9223372036854775808",
                "9223372036854775807")
            .or(random -> Sample.integer(random, 63, true)),
        Sample.of(
                "numeric",
                "0",
                "100",
                "12.5",
                "-12.5",
                "10.10",
                "10.40",
                "NaN",
                "Infinity",
                "-Infinity",
                "123456789012345678901234567890",
                "123456789012345678901234567891")
            .or(random -> Sample.decimal(random, 40, random.nextInt(30))),
        Sample.of("numeric(20, 8)", "0", "NaN", "1", "-1", "10000", "0.0001", "1.0001", "10001"),
        Sample.of(
            Servers.POSTGRES_MAJOR < 15 ? "numeric(5)" : "numeric(5, -2)", "0", "100", "1000"),
        Sample.of("price", "0", "1.01", "-1.01", "10", "100")
            .or(random -> Sample.decimal(random, 9, 2)),
        Sample.of("real", "0", "0.1", "0.10000001", "NaN", "-Infinity", "1e-45")
            .or(random -> Sample.floating(random, true)),
        Sample.of(
                "double precision",
                "-0",
                "1e-15",
                "9e-15",
                "1e30",
                "1e23",
                "Infinity",
                "-Infinity",
                "NaN",
                "0.3",
                "0.30000000000000004",
                "5e-324")
            .or(random -> Sample.floating(random, false)),
        Sample.of(
                "text",
                "",
                " ",
                "<null>",
                "NULL",
                "N",
                "a",
                "A",
                "a ",
                "\u00e9",
                "e\u0301",
                "\ud83d\ude00",
                "a\n'\"\\{,}",
                "x".repeat(30) + "a",
                "x".repeat(30) + "b",
                "__debezium_unavailable_value")
            .or(Sample::anyText),
        Sample.of("varchar(5)", "", "a", "a "),
        Sample.of("char(5)", "", "a", " a"),
        Sample.of("bytea", "\\x", "\\x00", "\\x0000", "\\xff5c27")
            .or(random -> "'\\x" + Sample.hex(random) + "'"),
        Sample.of(
            "uuid",
            "00000000-0000-0000-0000-000000000000",
            "00000000-0000-0000-0000-000000000001",
            "ffffffff-0000-0000-0000-000000000000"),
        Sample.of(
                "date",
                "0002-01-01",
                "0002-01-01 BC",
                "1000-02-28",
                "1582-10-10",
                "9999-12-31",
                "2000-01-01",
                "infinity",
                "-infinity")
            .or(random -> Sample.moment(random, 1, 9998)),
        Sample.of("time", "00:00", "24:00", "00:00:00.000001", "01:11:34.967296"),
        Sample.of("timetz", "12:00+00", "13:00+01"),
        Sample.of("timestamp", moments).or(random -> Sample.moment(random, 1, 9998)),
        Sample.of("timestamptz", moments).or(random -> Sample.moment(random, 1, 9998)),
        Sample.of(
            "interval",
            "0",
            "1 day",
            "24 hours",
            "1 month",
            "30 days",
            "-00:00:00.000001",
            "-1 year 1 day -01:00:00",
            Servers.POSTGRES_MAJOR < 17 ? "178000000 years" : "infinity"),
        Sample.of("json", "null", "{}", "[]", "[1,2]", "[2,1]", "\"1\"", "1", "{\"a\":null}")
            .neverAKey(),
        Sample.of("jsonb", "null", "{}", "1.00000000000000000001", "1"),
        Sample.of("integer[]", "{}", "{NULL}", "{1,2}", "{2,1}", "{{1},{2}}", "[0:1]={1,2}"),
        Sample.of("text[]", "{NULL}", "{\"NULL\"}", "{\"\"}", "{a,b}", "{\"a,b\"}"),
        Sample.of("mood", "a", "b"),
        Sample.of("pair", "(,)", "(1,)", "(1,\"\")", "(1,\"\"\"\")", "(1,\"\\\\\")", "(1,null)")
            .or(random -> "ROW(1, " + Sample.anyText(random) + ")::pair"),
        Sample.of("pair[]", "{}", "{NULL}", "{\"(,)\"}", "{\"(1,a)\"}"),
        Sample.of("nest", "(,,)", "(\"(,)\",,)", "(,null,)", "(,,{})", "(,,{1})", "(,,[0:0]={1})"),
        Sample.of("inet", "10.0.0.1", "10.0.0.1/8", "::1"),
        Sample.of("bit(1)", "0", "1"),
        Sample.of("varbit", "", "0", "00", "1"),
        Sample.of("money", "0", "-0.01", "1000"),
        Sample.of("int4range", "empty", "[1,2)", "(,)"),
        Sample.of("point", "(0,0)", "(0.3,0)", "(0.30000000000000004,0)").neverAKey());
  }
}
