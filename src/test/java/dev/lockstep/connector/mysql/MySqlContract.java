package dev.lockstep.connector.mysql;

import static dev.lockstep.contract.Sample.ofSql;

import dev.lockstep.contract.Sample;
import dev.lockstep.contract.WritableContract;
import java.util.ArrayList;
import java.util.List;

/** The types that MySQL and MariaDB share. */
abstract class MySqlContract extends WritableContract {
  /**
   * A text with a byte that is no character of its charset is left, which has a test of its own.
   */
  @Override
  protected List<Sample> repairable() {
    return samples().stream()
        .map(
            sample ->
                sample.type().endsWith("cp1250") ? Sample.of(sample.type(), "a", "\u0161") : sample)
        .toList();
  }

  @Override
  protected List<Sample> samples() {
    String[] words = {"", "a", "A", "a ", "\u00e5"};
    List<Sample> samples =
        new ArrayList<>(
            List.of(
                Sample.of("tinyint(1)", "0", "1", "21", "-128"),
                Sample.of("tinyint unsigned", "0", "128", "255"),
                Sample.of("smallint", "0", "-32768", "32767"),
                Sample.of("mediumint", "0", "-8388608", "8388607")
                    .or(random -> Sample.integer(random, 23, true)),
                Sample.of("mediumint unsigned", "0", "16777215"),
                Sample.of("int(8) zerofill", "0", "7", "4294967295"),
                Sample.of(
                        "bigint",
                        "0",
                        "1",
                        "4294967296",
                        "1234567890123",
                        "1234567890124",
                        "-9223372036854775808",
                        "9223372036854775807",
                        "9223372036854775806")
                    .or(random -> Sample.integer(random, 63, true)),
                Sample.of(
                        "bigint unsigned",
                        "0",
                        "9223372036854775808",
                        "18446744073709551614",
                        "18446744073709551615")
                    .or(random -> Sample.integer(random, 64, false)),
                ofSql("year", "0", "1901", "2000", "2155"),
                Sample.of(
                        "decimal(65, 30)",
                        "0",
                        "10.1",
                        "10.4",
                        "-10.1",
                        "100",
                        "0.000000000000000000000000000001",
                        "9".repeat(35) + "." + "9".repeat(30))
                    .or(random -> Sample.decimal(random, 65, 30)),
                Sample.of(
                        "decimal(30, 0)",
                        "0",
                        "100",
                        "123456789012345678901234567890",
                        "123456789012345678901234567891")
                    .or(random -> Sample.decimal(random, 30, 0)),
                Sample.of("decimal(5, 5)", "0", "-0.5", "0.00001")
                    .or(random -> Sample.decimal(random, 5, 5)),
                Sample.of("decimal(11, 2) zerofill", "0", "1.5"),
                Sample.of(
                        "float",
                        "0",
                        "0.1",
                        "0.10000001",
                        "16777216",
                        "16777218",
                        "1e-45",
                        "-3.4e38")
                    .or(random -> Sample.floating(random, true)),
                Sample.of("float(9, 2)", "0", "0.1", "1234567.88"),
                Sample.of(
                        "double",
                        "0",
                        "1e-15",
                        "9e-15",
                        "1e30",
                        "1e23",
                        "0.3",
                        "0.30000000000000004",
                        "5e-324",
                        "-1.7976931348623157e308",
                        "2.2250738585072014e-308")
                    .or(random -> Sample.floating(random, false)),
                ofSql("bit(1)", "0", "1"),
                ofSql("bit(16)", "0", "1", "256", "49", "12593", "65535"),
                ofSql("bit(64)", "0", "18446744073709551615")
                    .or(random -> Sample.integer(random, 64, false)),
                ofSql("bit(9)", "0", "256"),
                Sample.of(
                        "varchar(40)",
                        "",
                        " ",
                        "<null>",
                        "NULL",
                        "N",
                        "a",
                        "A",
                        "a ",
                        "\u00e9",
                        "e",
                        "e\u0301",
                        "\ud83d\ude00",
                        "\ud83d\ude01",
                        "a\n'\"\\{,}",
                        "a\0",
                        "x".repeat(30) + "a",
                        "x".repeat(30) + "b")
                    .or(Sample::anyText),
                Sample.of("varchar(300) COLLATE utf8mb4_bin", words),
                Sample.of("char(5)", "", "a", "A", " a"),
                Sample.of("char(255)", "", "a", "\ud83d\ude00".repeat(255)),
                Sample.of("text", words).or(Sample::anyText).neverAKey(),
                Sample.of("longtext CHARACTER SET utf8mb3", words).neverAKey(),
                Sample.of(
                    "varchar(9) CHARACTER SET latin1",
                    "",
                    "\u00e5",
                    "\u00c3\u00a5",
                    "\u20ac",
                    "\u0081"),
                Sample.of("varchar(9) CHARACTER SET swe7", "a", "\u00e5"),
                Sample.of("varchar(9) CHARACTER SET koi8r", "a", "\u0436"),
                Sample.of(
                    "varchar(9) CHARACTER SET sjis", "a", "\u65e5\u672c", "\\", "~", "\u301c"),
                ofSql("varchar(9) CHARACTER SET cp1250", "'a'", "X'81'", "X'6283'", "'z'"),
                Sample.of("varchar(9) CHARACTER SET gbk", "a", "\u4e2d"),
                Sample.of("char(9) CHARACTER SET ucs2", "", "a", "\u2020"),
                Sample.of("varchar(9) CHARACTER SET utf16", "", "\ufeffa", "\ud83d\ude00"),
                Sample.of("varchar(9) CHARACTER SET utf16le", "a", "\ud83d\ude00"),
                Sample.of("char(9) CHARACTER SET utf32", "a", "\ufeffa", "\ud83d\ude00"),
                ofSql(
                    "binary(16)",
                    "X''",
                    "X'01'",
                    "X'0001'",
                    "X'0102030405060708090a0b0c0d0e0f00'",
                    "X'20'"),
                ofSql("varbinary(9)", "X''", "X'00'", "X'0000'", "X'20'", "X'ff5c27'")
                    .or(random -> "X'" + Sample.hex(random) + "'"),
                ofSql("mediumblob", "X''", "X'00'", "X'ff'").neverAKey(),
                Sample.of(
                    "enum('b', 'a', 'it''s', 'x,y', 'back\\slash', '2', '\u00e9t\u00e9', '')",
                    "b",
                    "a",
                    "it's",
                    "x,y",
                    "back\\slash",
                    "2",
                    "\u00e9t\u00e9",
                    ""),
                Sample.of(
                    "set('b', 'a', 'c', 'd', 'e', 'f', 'g', 'h', 'it''s')",
                    "",
                    "a",
                    "a,b",
                    "it's,b"),
                Sample.of(
                        "date",
                        "0000-00-00",
                        "1970-01-01",
                        "0002-01-01",
                        "0099-12-31",
                        "1000-02-28",
                        "1582-10-10",
                        "9999-12-31",
                        "2026-00-00",
                        "2026-02-31")
                    .or(random -> Sample.moment(random, 1, 9998)),
                Sample.of(
                    "time",
                    "00:00:00",
                    "24:00:00",
                    "00:00:10",
                    "838:59:59",
                    "-838:59:59",
                    "-00:00:01"),
                Sample.of("time(1)", "-00:00:00.1", "00:00:00.1", "-01:00:00.9", "00:00:10"),
                Sample.of("time(4)", "-00:00:00.0001", "-12:34:56.789", "100:00:00"),
                Sample.of(
                    "time(6)",
                    "-00:00:00.000001",
                    "00:00:00.000001",
                    "-838:59:58.999999",
                    "00:00:00"),
                Sample.of(
                    "datetime",
                    "0000-00-00 00:00:00",
                    "1970-01-01 00:00:00",
                    "0002-01-01 00:00:10",
                    "9999-12-31 23:59:59"),
                Sample.of(
                    "datetime(2)",
                    "2026-01-31 12:00:00.01",
                    "2026-01-31 12:00:00.1",
                    "2026-01-31 12:00:00"),
                Sample.of(
                        "datetime(6)",
                        "0000-00-00 00:00:00",
                        "0099-01-01 00:00:00.000001",
                        "9999-12-31 23:59:59.999999",
                        "2026-03-29 02:30:00")
                    .or(random -> Sample.moment(random, 1, 9998)),
                Sample.of(
                        "timestamp",
                        "1970-01-01 00:00:01",
                        "0000-00-00 00:00:00",
                        "2038-01-19 03:14:07")
                    .neverAKey(),
                Sample.of(
                        "timestamp(3)",
                        "2026-01-31 12:00:00",
                        "2026-01-31 12:00:00.001",
                        "1970-01-01 00:00:01")
                    .or(random -> Sample.moment(random, 1971, 60)),
                Sample.of(
                        "json",
                        "null",
                        "{}",
                        "[]",
                        "[1,2]",
                        "[2,1]",
                        "\"1\"",
                        "1",
                        "true",
                        "{\"a\":null}",
                        "[-32769, 65536, 4294967296, 18446744073709551615, -1.5e300, 5e-324, 0.1]",
                        "{\"\u00e9\\\"\": {\"\": [\"\ud83d\ude00\\n\", false]}}",
                        "[\"" + "x".repeat(70_000) + "\", -7, 70000, {\"a\": 1}]")
                    .neverAKey(),
                ofSql("point", "POINT(0, 0)", "POINT(0.3, 0)", "POINT(0.30000000000000004, 0)")
                    .neverAKey()));
    samples.addAll(ownSamples());
    return samples;
  }

  List<Sample> ownSamples() {
    return List.of(
        Sample.of("varchar(9) COLLATE utf8mb4_0900_bin", "", "a", "a ", "\uffff", "\ud83d\ude00"),
        ofSql(
                "json ",
                "JSON_ARRAY(CAST(1.10 AS decimal(30, 12)))",
                "JSON_ARRAY(DATE '2026-01-31', TIME '-100:00:00.5', TIMESTAMP '0002-01-31"
                    + " 12:00:00')",
                "JSON_OBJECT('b', X'00ff')",
                "JSON_ARRAY(REPEAT(X'ab', 100))")
            .neverAKey());
  }
}
