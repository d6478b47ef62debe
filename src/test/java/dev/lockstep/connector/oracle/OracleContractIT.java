package dev.lockstep.connector.oracle;

import static java.util.stream.Collectors.joining;

import dev.lockstep.contract.Counterpart;
import dev.lockstep.contract.PlainContract;
import dev.lockstep.contract.Sample;
import dev.lockstep.testing.Scratch;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** It has not been run, as it needs a server. It makes and drops tables in the URL's schema. */
@Tag("oracle")
@EnabledIfEnvironmentVariable(named = OracleContractIT.URL, matches = ".+")
class OracleContractIT extends PlainContract {
  static final String URL = "LOCKSTEP_ORACLE_URL";

  @Override
  protected Scratch scratch() {
    return Scratch.at(System.getenv(URL));
  }

  @Override
  protected String own(String type) {
    return type.startsWith("varchar")
        ? type.replace("varchar", "varchar2")
        : Map.of(
                "text",
                "varchar2(200)",
                "bigint",
                "number(19)",
                "int",
                "number(10)",
                "double precision",
                "binary_double")
            .getOrDefault(type, type);
  }

  @Override
  protected String value(String type, String sql) {
    return sql.startsWith("X'")
        ? "HEXTORAW(" + sql.substring(1) + ")"
        : sql.startsWith("'") && type.matches("date|timestamp.*")
            ? "TO_TIMESTAMP(" + sql + ", 'YYYY-MM-DD HH24:MI:SS.FF')"
            : sql;
  }

  @Override
  protected String insert(String table, List<String> rows) {
    return rows.stream()
        .map(row -> " INTO " + table + " VALUES (" + row + ")")
        .collect(joining("", "INSERT ALL", " SELECT 1 FROM dual"));
  }

  @Override
  protected String drop(String table) {
    return "BEGIN EXECUTE IMMEDIATE %s; EXCEPTION WHEN OTHERS THEN NULL; END;"
        .formatted(literal("DROP TABLE " + table + " PURGE"));
  }

  @Override
  protected String allowed(String name) {
    return name.replace("\"", "");
  }

  @Override
  protected boolean cutsRanges() {
    return false;
  }

  @Override
  protected boolean sums(Sample sample) {
    return !sample.type().matches("binary_double|clob");
  }

  @Override
  protected int maxColumns() {
    return 200;
  }

  @Override
  protected boolean hasEmptyText() {
    return false;
  }

  @Override
  protected List<Sample> samples() {
    return List.of(
        Sample.of("number(19)", "0", "1234567890123", "1234567890124", "-9223372036854775807")
            .or(random -> Sample.integer(random, 62, true)),
        Sample.of("number(38, 10)", "0", "100", "10.1", "10.4", "-0.5")
            .or(random -> Sample.decimal(random, 38, 10)),
        Sample.of("number", "0", "0.5", "10.1", "10.4"),
        Sample.of("binary_double", "0", "1e-15", "9e-15"),
        Sample.of("varchar2(200)", " ", "NULL", "N", "a", "A", "a ", "\u00e9", "\ud83d\ude00"),
        Sample.of("char(5)", " ", "a", " a"),
        Sample.of("clob", "a", "A").neverAKey(),
        Sample.ofSql("raw(9)", "X'00'", "X'0000'", "X'ff'"),
        Sample.of("date", "0002-01-01 00:00:00", "2026-01-31 00:00:00", "2026-01-31 00:00:01"),
        Sample.of("timestamp(9)", "2026-01-31 12:00:00", "2026-01-31 12:00:00.000000001"));
  }

  @Override
  protected List<Counterpart> counterparts() {
    return List.of(
        Counterpart.of("boolean", "number(1)"),
        Counterpart.of("numeric", "number"),
        Counterpart.of("double precision", "binary_double").without("Infinity").unsettled(),
        Counterpart.of("text", "varchar2(200)").without(""),
        Counterpart.of("bytea", "raw(9)").without("\\x"),
        Counterpart.of("uuid", "char(36)"),
        Counterpart.of("date", "date"),
        Counterpart.of("timestamp", "timestamp"),
        Counterpart.of("timestamptz", "timestamp with local time zone"));
  }
}
