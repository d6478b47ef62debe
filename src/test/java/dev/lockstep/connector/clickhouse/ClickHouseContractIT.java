package dev.lockstep.connector.clickhouse;

import static java.util.stream.Collectors.joining;

import dev.lockstep.contract.Counterpart;
import dev.lockstep.contract.PlainContract;
import dev.lockstep.contract.Sample;
import dev.lockstep.sql.write.LiteralFormatter;
import dev.lockstep.testing.LocalClickHouse;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("clickhouse")
@Tag("heavy")
public class ClickHouseContractIT extends PlainContract {
  private static final String NEVER_NULLABLE =
      "(Array|Map|Tuple|LowCardinality|Variant|Dynamic|JSON|Simple).*";

  public static Scratch scratch(Scratches scratches) {
    LocalClickHouse server = Servers.clickHouse();
    return scratches.on(
        Scratch.at(server.url("default")),
        "CREATE DATABASE %s",
        "DROP DATABASE %s SYNC",
        server::url);
  }

  @Override
  protected Scratch scratch() {
    return scratch(scratches);
  }

  @Override
  protected String own(String type) {
    return type.startsWith("varchar")
        ? "String"
        : Map.of(
                "int",
                "Int32",
                "bigint",
                "Int64",
                "text",
                "String",
                "double precision",
                "Float64",
                "timestamp",
                "DateTime64(6, 'UTC')")
            .getOrDefault(type, "Decimal(9, 2)");
  }

  @Override
  protected String quote(String name) {
    return ClickHouseDialect.INSTANCE.quote(name);
  }

  @Override
  protected String create(String table, Map<String, String> columns, List<String> key) {
    return "CREATE TABLE %s (%s) ENGINE = %sMergeTree ORDER BY (%s)"
        .formatted(
            table,
            columns.entrySet().stream()
                .map(
                    column ->
                        column.getKey()
                            + " "
                            + (key.contains(column.getKey())
                                        || column.getValue().matches(NEVER_NULLABLE)
                                    ? "%s"
                                    : "Nullable(%s)")
                                .formatted(column.getValue()))
                .collect(joining(", ")),
            key.isEmpty() ? "" : "Replacing",
            String.join(", ", key));
  }

  @Override
  protected String value(String type, String sql) {
    return sql.startsWith("'")
        ? "CAST(unhex('%s') AS %s)"
            .formatted(
                LiteralFormatter.hex(sql.substring(1, sql.length() - 1).replace("''", "'")), type)
        : sql;
  }

  @Override
  protected String spelt(Counterpart type, String value) {
    return type.own().startsWith("Array")
        ? value.replace('{', '[').replace('}', ']').replace('"', '\'')
        : super.spelt(type, value);
  }

  @Override
  protected List<Sample> samples() {
    return List.of(
        Sample.of("Bool", "true", "false"),
        Sample.of("Int8", "0", "-128", "127"),
        Sample.of("Int64", "0", "1234567890123", "1234567890124", "-9223372036854775808")
            .or(random -> Sample.integer(random, 63, true)),
        Sample.of("UInt64", "0", "18446744073709551614", "18446744073709551615"),
        Sample.of(
            "Int128",
            "0",
            "-170141183460469231731687303715884105728",
            "170141183460469231731687303715884105727"),
        Sample.of(
                "UInt256",
                "0",
                BigInteger.TWO.pow(255).toString(),
                BigInteger.TWO.pow(255).add(BigInteger.ONE).toString())
            .or(random -> "'" + Sample.integer(random, 256, false) + "'"),
        Sample.of("Decimal(38, 10)", "0", "100", "10.1", "10.4", "-10.1")
            .or(random -> Sample.decimal(random, 38, 10)),
        Sample.of("Decimal(5, 5)", "0", "-0.5", "0.5"),
        Sample.of("Decimal(76, 0)", "0", "100", "9".repeat(76), "9".repeat(75) + "8"),
        Sample.of("Float32", "0", "0.1", "0.10000001", "nan", "-inf", "1e-45")
            .or(random -> Sample.floating(random, true)),
        Sample.of(
                "Float64",
                "-0",
                "1e-15",
                "9e-15",
                "1e30",
                "1e23",
                "inf",
                "-inf",
                "nan",
                "0.3",
                "0.30000000000000004",
                "5e-324")
            .or(random -> Sample.floating(random, false)),
        Sample.ofTexts("String"),
        Sample.ofSql(
                "String",
                "unhex('ff')",
                "unhex('fe')",
                "unhex('efbfbd')",
                "unhex('61ff')",
                "unhex('00')",
                "''")
            .or(random -> "unhex('" + Sample.hex(random) + "')"),
        Sample.of("LowCardinality(Nullable(String))", "", "a", "A").neverAKey(),
        Sample.of("LowCardinality(String)", "", "a", "A").neverNull(),
        Sample.ofSql(
            "FixedString(3)",
            "''",
            "'a'",
            "'a '",
            "'abc'",
            "unhex('0061')",
            "unhex('ff')",
            "unhex('fe')"),
        Sample.of("Enum8('b' = 1, 'a' = 2, 'x, (y)' = 3)", "a", "b", "x, (y)"),
        Sample.of(
            "UUID",
            "00000000-0000-0000-0000-000000000002",
            "7fffffff-0000-0000-0000-000000000001",
            "ffffffff-0000-0000-0000-000000000000"),
        Sample.of("Date", "1970-01-01", "2026-01-31", "2149-06-06"),
        Sample.of("Date32", "1900-01-01", "1969-12-31", "2299-12-31"),
        Sample.of(
            "DateTime",
            "1970-01-02 00:00:00",
            "2026-01-31 12:00:00",
            "2026-01-31 12:00:10",
            "2106-01-01 00:00:00"),
        Sample.ofSql(
            "DateTime('Europe/Berlin')", "toDateTime(1792888200)", "toDateTime(1792891800)"),
        Sample.of("DateTime64(0)", "1900-01-01 00:00:00", "2026-01-31 12:00:10"),
        Sample.of(
                "DateTime64(6, 'Asia/Tokyo')",
                "1969-12-31 23:59:59.999999",
                "2026-01-31 12:00:00",
                "2026-01-31 12:00:00.1",
                "2290-01-01 00:00:00")
            .or(random -> Sample.moment(random, 1901, 390)),
        Sample.of("DateTime64(9)", "2000-01-01 00:00:00", "2000-01-01 00:00:00.000000001"),
        Sample.of("Time64(3)", "00:00:00", "00:00:00.001", "12:00:10"),
        Sample.of("IPv6", "::1", "::ffff:1.2.3.4"),
        Sample.ofSql("SimpleAggregateFunction(max, Nullable(Int32))", "1", "2").neverAKey(),
        Sample.of("JSON", "{}", "{\"a\":1}", "{\"a\":\"1\"}", "{\"a\":[1,2]}", "{\"a\":[2,1]}")
            .neverAKey()
            .neverNull(),
        Sample.ofSql("Array(Nullable(Int32))", "[]", "[NULL]", "[1, 2]", "[2, 1]")
            .neverAKey()
            .neverNull(),
        Sample.ofSql("Array(Array(Float64))", "[]", "[[]]", "[[1], [2]]", "[[1, 2]]")
            .neverAKey()
            .neverNull(),
        Sample.ofSql(
                "Array(Nullable(String))",
                "[NULL]",
                "['NULL']",
                "['']",
                "['a', 'b']",
                "['a,b']",
                "['\"']",
                "['\\\\']")
            .neverAKey()
            .neverNull(),
        Sample.ofSql("Map(String, Int32)", "map()", "map('a', 1)", "map('a', 1, 'b', 2)")
            .neverAKey()
            .neverNull(),
        Sample.ofSql("Tuple(a Int32, b String)", "(1, '')", "(1, ',')", "(2, '')")
            .neverAKey()
            .neverNull(),
        Sample.ofSql("Dynamic", "CAST(1 AS Dynamic)", "CAST(toString(1) AS Dynamic)").neverAKey());
  }

  @Override
  protected List<Counterpart> counterparts() {
    return List.of(
        Counterpart.of("boolean", "Bool"),
        Counterpart.of("boolean", "UInt8"),
        Counterpart.of("bigint", "Int256"),
        Counterpart.of("numeric", "Decimal(38, 4)"),
        Counterpart.of("real", "Float32"),
        Counterpart.of("double precision", "Float64"),
        Counterpart.of("text", "String"),
        Counterpart.of("text", "FixedString(40)"),
        Counterpart.of("char(9)", "String"),
        Counterpart.of("bytea", "String").unsettled(),
        Counterpart.of("uuid", "UUID"),
        Counterpart.of("uuid", "String"),
        Counterpart.of("date", "Date32").holding("1900-01-01", "1970-01-01", "2299-12-31"),
        Counterpart.of("date", "String"),
        Counterpart.of("timestamp", "DateTime64(6, 'UTC')"),
        Counterpart.of("timestamptz", "DateTime64(6)"),
        Counterpart.of("jsonb", "String"),
        Counterpart.of("jsonb", "JSON"),
        Counterpart.of("text[]", "Array(Nullable(String))")
            .holding("{}", "{NULL}", "{\"NULL\"}", "{\"a b\",\"c\"}", "{\"c\",\"a b\"}"));
  }
}
