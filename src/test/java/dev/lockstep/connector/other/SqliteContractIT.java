package dev.lockstep.connector.other;

import dev.lockstep.cli.Ran;
import dev.lockstep.contract.Counterpart;
import dev.lockstep.contract.PlainContract;
import dev.lockstep.contract.Sample;
import dev.lockstep.testing.Scratch;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("jdbc")
class SqliteContractIT extends PlainContract {
  @Override
  protected Scratch scratch() {
    return scratches.inFile("jdbc:sqlite:%s", "main");
  }

  @Override
  protected boolean sumsAtAll() {
    return false;
  }

  /** The driver cannot describe a wider table. */
  @Override
  protected int maxColumns() {
    return 500;
  }

  @Override
  protected boolean cutsRanges() {
    return false;
  }

  @Override
  protected String view(String name, String table) {
    return super.view(name, table).replace("OR REPLACE ", "");
  }

  @Override
  protected String spelt(Counterpart type, String value) {
    return "Infinity".equals(value) ? "9e999" : super.spelt(type, value);
  }

  /** Any column takes any value. */
  @Override
  protected List<Sample> samples() {
    return List.of(
        Sample.ofSql(
            "bigint",
            "0",
            "1234567890123",
            "1234567890124",
            "-9223372036854775808",
            "1.5",
            "'abc'",
            "''"),
        Sample.ofSql("decimal(9, 2)", "0", "10.1", "10.101", "1e30", "'abc'"),
        Sample.ofSql("real", "0", "1e-15", "9e-15", "0.3", "0.30000000000000004", "9e999"),
        Sample.ofTexts("varchar(3)"),
        Sample.ofSql(
            "text", "CAST(X'ff' AS text)", "CAST(X'fe' AS text)", "CAST(X'efbfbd' AS text)"),
        Sample.of("text COLLATE nocase", "a", "A", "b").neverAKey(),
        Sample.ofSql("blob", "X''", "X'00'", "X'0000'", "X'ff'", "X'fe'"),
        Sample.ofSql("anything", "1", "1.5", "'a'", "X'61'"));
  }

  @Override
  protected List<Counterpart> counterparts() {
    return Stream.concat(
            Stream.of(
                    "boolean",
                    "bigint",
                    "double precision",
                    "text",
                    "char(9)",
                    "uuid",
                    "date",
                    "time",
                    "timestamp",
                    "timestamptz",
                    "jsonb")
                .map(type -> Counterpart.of(type, type)),
            Stream.of(
                Counterpart.of("numeric", "decimal(9, 2)")
                    .holding("0", "100", "10.10", "10.40", "-0.5"),
                Counterpart.of("bytea", "blob")))
        .toList();
  }

  @Test
  void aMarkMeansWhatItsDeclaredTypeSays() {
    source.fill("t", "id int PRIMARY KEY", Stream.of("1"));
    target.fill(
        "t",
        "id int PRIMARY KEY, flag boolean, n int, at datetime, always datetime NOT NULL",
        Stream.of("1, 'false', '', NULL, '1970-01-01'", "2, -1, 2, 1600000000, '2026-01-31'"));
    for (String mark : List.of("flag", "n", "at")) {
      Ran.between("count", source, target, "--soft-delete", mark).exits(0);
    }
    Ran.lockstep("count", source.url(), "*", target.url(), "*", "--soft-delete", "flag").exits(0);
    Ran.lockstep("count", source.url(), "*", target.url(), "*", "--soft-delete", "flog")
        .isRefused("no table has a column flog");
    Ran.between("count", source, target, "--soft-delete", "always")
        .isRefused("a time that may be NULL");
    Ran.between("count", source, target, "--soft-delete", "id").isRefused("is the key");
  }
}
