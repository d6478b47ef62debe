package dev.lockstep.connector.sqlserver;

import dev.lockstep.contract.Counterpart;
import dev.lockstep.contract.PlainContract;
import dev.lockstep.contract.Sample;
import dev.lockstep.testing.Scratch;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** It has not been run, as it needs a server. It makes and drops tables in the URL's schema. */
@Tag("sqlserver")
@EnabledIfEnvironmentVariable(named = SqlServerContractIT.URL, matches = ".+")
class SqlServerContractIT extends PlainContract {
  static final String URL = "LOCKSTEP_SQLSERVER_URL";

  @Override
  protected Scratch scratch() {
    return Scratch.at(System.getenv(URL));
  }

  @Override
  protected String own(String type) {
    return type.startsWith("varchar")
        ? "n" + type + " COLLATE Latin1_General_100_BIN2"
        : Map.of("text", "nvarchar(400)", "timestamp", "datetime2(6)").getOrDefault(type, type);
  }

  @Override
  protected String value(String type, String sql) {
    return sql.startsWith("X'")
        ? "0x" + sql.replaceAll("[X']", "")
        : sql.startsWith("'")
            ? "CAST(N%s AS %s)".formatted(sql, type.replaceFirst(" COLLATE.*", ""))
            : sql;
  }

  @Override
  protected String view(String name, String table) {
    return super.view(name, table).replace("REPLACE", "ALTER");
  }

  @Override
  protected boolean cutsRanges() {
    return false;
  }

  @Override
  protected int maxColumns() {
    return 300;
  }

  @Override
  protected List<Sample> samples() {
    return List.of(
        Sample.of("bigint", "0", "1234567890123", "1234567890124", "-9223372036854775807")
            .or(random -> Sample.integer(random, 62, true)),
        Sample.of("decimal(38, 10)", "0", "100", "10.1", "10.4", "-0.5")
            .or(random -> Sample.decimal(random, 38, 10)),
        Sample.of("bit", "0", "1"),
        Sample.of("money", "0", "0.0001", "0.0002"),
        Sample.of("float", "0", "1e-15", "9e-15", "0.3", "0.30000000000000004"),
        Sample.ofTexts("nvarchar(max)").neverAKey(),
        Sample.of("varchar(40)", "a", "A", "a ", "\u00e9").neverAKey(),
        Sample.ofSql("varbinary(9)", "0x", "0x00", "0x0000", "0xff").neverAKey(),
        Sample.of(
            "uniqueidentifier",
            "00000000-0000-0000-0000-000000000002",
            "ffffffff-0000-0000-0000-000000000001"),
        Sample.of(
            "datetime",
            "1753-01-01T00:00:00",
            "2026-01-31T12:00:00",
            "2026-01-31T12:00:00.003",
            "2026-01-31T12:00:00.007"),
        Sample.of(
            "datetime2(7)",
            "0002-01-01 00:00:00",
            "2026-01-31 12:00:00",
            "2026-01-31 12:00:00.0000001"),
        Sample.of("datetimeoffset", "2026-01-31 12:00:00 +00:00", "2026-01-31 12:00:00 +05:30"));
  }

  @Override
  protected List<Counterpart> counterparts() {
    return List.of(
        Counterpart.of("boolean", "bit"),
        Counterpart.of("numeric", "decimal(38, 4)"),
        Counterpart.of("double precision", "float").without("Infinity"),
        Counterpart.of("text", "nvarchar(max)"),
        Counterpart.of("char(9)", "nchar(9)"),
        Counterpart.of("bytea", "varbinary(max)"),
        Counterpart.of("uuid", "uniqueidentifier"),
        Counterpart.of("date", "date"),
        Counterpart.of("time", "time(6)"),
        Counterpart.of("timestamp", "datetime2(6)"),
        Counterpart.of("timestamptz", "datetimeoffset(6)"));
  }
}
