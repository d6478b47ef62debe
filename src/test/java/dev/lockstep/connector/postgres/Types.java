package dev.lockstep.connector.postgres;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * For each type, values that all differ, though a careless hash or conversion would confuse them.
 */
final class Types {
  static final Map<String, List<String>> SAMPLES = new LinkedHashMap<>();

  static {
    add("boolean", "true", "false");
    add("smallint", "0", "1", "-1", "-32768");
    add("integer", "0", "1", "-1", "2147483647");
    add(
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
        "9223372036854775807");
    add(
        "numeric",
        "0",
        "12.5",
        "-12.5",
        "10.10",
        "10.40",
        "NaN",
        "Infinity",
        "-Infinity",
        "123456789012345678901234567890",
        "123456789012345678901234567891");
    add("price", "0", "1.01", "-1.01");
    add("real", "0", "0.1", "0.10000001", "NaN", "-Infinity");
    add(
        "double precision",
        "0",
        "1e-15",
        "9e-15",
        "1e30",
        "Infinity",
        "-Infinity",
        "NaN",
        "0.3",
        "0.30000000000000004",
        "5e-324");
    add(
        "text",
        "",
        " ",
        "<null>",
        "NULL",
        "a",
        "A",
        "a ",
        "\u00e9",
        "e\u0301",
        "\ud83d\ude00",
        "a\n'\"\\{,}",
        "x".repeat(30) + "a",
        "x".repeat(30) + "b",
        "__debezium_unavailable_value");
    add("varchar(5)", "", "a", "a ");
    add("char(5)", "", "a", " a");
    add("bytea", "\\x", "\\x00", "\\x0000", "\\xff5c27");
    add(
        "uuid",
        "00000000-0000-0000-0000-000000000000",
        "00000000-0000-0000-0000-000000000001",
        "ffffffff-0000-0000-0000-000000000000");
    add(
        "date",
        "0002-01-01",
        "0002-01-01 BC",
        "1000-02-28",
        "1582-10-10",
        "9999-12-31",
        "2000-01-01",
        "infinity",
        "-infinity");
    add("time", "00:00", "24:00", "00:00:00.000001", "01:11:34.967296");
    add("timetz", "12:00+00", "13:00+01");
    // The third and fourth are 1 and 2^32 microseconds after PostgreSQL's epoch.
    for (String type : List.of("timestamp", "timestamptz")) {
      add(
          type,
          "2000-01-01 00:00+00",
          "1999-12-31 23:59:59.999999+00",
          "2000-01-01 00:00:00.000001+00",
          "2000-01-01 01:11:34.967296+00",
          "infinity",
          "-infinity",
          "0044-03-15 00:00+00 BC",
          "0044-03-15 00:00+00",
          "294276-01-01 00:00:00.000001+00",
          "294276-01-01 00:00:00.000002+00");
    }
    add("interval", "0", "1 day", "24 hours", "1 month", "30 days", "-00:00:00.000001");
    add("json", "null", "{}", "[]", "[1,2]", "[2,1]", "\"1\"", "1", "{\"a\":null}");
    add("jsonb", "null", "{}", "1.00000000000000000001", "1");
    add("integer[]", "{}", "{NULL}", "{1,2}", "{2,1}", "{{1},{2}}", "[0:1]={1,2}");
    add("text[]", "{NULL}", "{\"NULL\"}", "{\"\"}", "{a,b}", "{\"a,b\"}");
    add("mood", "a", "b");
    add("pair", "(,)", "(1,)", "(1,\"\")");
    add("inet", "10.0.0.1", "10.0.0.1/8", "::1");
    add("varbit", "", "0", "00", "1");
    add("money", "0", "-0.01");
    add("int4range", "empty", "[1,2)", "(,)");
    add("point", "(0,0)", "(0.3,0)", "(0.30000000000000004,0)");
  }

  private Types() {}

  private static void add(String type, String... values) {
    SAMPLES.put(type, List.of(values));
  }

  static String literal(String value) {
    return value == null ? "NULL" : "'" + value.replace("'", "''") + "'";
  }
}
