package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.PGConnection;

/** Files as people and programs save them, against the table that they hold. */
@Tag("duckdb")
class SavedFilesIT {
  private static final String HEADER = "id,price,day,ok,note\n";
  private static final String FIRST = "1,1234.5,2025-12-31,true,café\n";
  private static final String SECOND = "2,-0.25,2025-02-01,false,\n";
  private static final String CLEAN = HEADER + FIRST + SECOND;

  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;
  private Scratch db;

  @BeforeEach
  void fill() {
    db = scratches.on(Engine.DUCKDB);
    db.fill(
        "t",
        "id int PRIMARY KEY, price decimal(12, 3), day date, ok boolean, note text",
        Stream.of("1, 1234.5, '2025-12-31', true, 'café'", "2, -0.25, '2025-02-01', false, NULL"));
  }

  private Path save(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text);
  }

  private Ran diff(Object file) {
    return Ran.lockstep("diff", db.url(), "t", file);
  }

  static Stream<Arguments> readable() {
    return Stream.of(
        Arguments.of(CLEAN, "", ""),
        Arguments.of(
            """
            id;price;day;ok;note\r
            1;1234,5;31.12.2025;TRUE;café\r
            2;-0,25;01.02.2025;FALSE;\r
            """,
            "",
            "decimal comma"),
        Arguments.of(
            HEADER + "1,\"$1,234.50\",12/31/2025,yes,café\n2,-.25,2/1/2025,No,\n",
            "",
            "begin with the month"),
        Arguments.of(
            """
            id|price|day|ok|note
            1|1 234,500|31-Dec-2025|WAHR|café
            2|-0,25|Feb 1, 2025 12:00 AM|FALSCH|
            """,
            "",
            "decimal comma"),
        Arguments.of(
            "\ufeffOrders, all of them\nExported,today,,,\n\n"
                + CLEAN.replace("\n", "\r\n")
                + ",,,,\n,,,,\n \n",
            "",
            "3 lines above the header are skipped; 2 empty rows are skipped"),
        Arguments.of(
            "id, price ,DAY,ok,note,,\n" + (FIRST + SECOND).replace("\n", ",,\r\n"), "", ""),
        Arguments.of(HEADER.replace("\n", "\r\n") + FIRST + SECOND.replace("\n", "\r"), "", ""),
        Arguments.of(
            HEADER + "1,\"1.234,5\",31/12/25,1,café\n2,\"-0,25\",01/02/25,0,\n",
            "?decimal_separator=,&dateformat=%d/%m/%y",
            ""),
        Arguments.of((FIRST + SECOND).replace("\n", "\r\n"), "?dialect=sqlite", "no header"),
        Arguments.of(CLEAN, "?dialect=sqlite", ""),
        Arguments.of(CLEAN.replace(",", ", "), "", "a space after a delimiter"),
        Arguments.of(CLEAN.replace("-0.25", "($0.25)").replace("1234", "１２３４"), "", ""),
        Arguments.of(CLEAN.replace("-0.25", "0.25-"), "", ""),
        Arguments.of(CLEAN.replace("-0.25", "−0.25"), "", ""),
        Arguments.of(
            "café,1,1234.5,2025-12-31,t\n,2,-0.25,2025-02-01,f\n",
            "?header=false&names=note,id,price,day,ok",
            ""),
        Arguments.of(
            "one\ntwo\n" + CLEAN.replace("false,", "false,NULL"), "?skip=2&nullstr=NULL", ""));
  }

  @ParameterizedTest
  @MethodSource("readable")
  void anOrdinaryExportIsEqualEitherWayRoundAndOneWrongDigitIsFound(
      String text, String options, String note) throws IOException {
    assertThat(diff(save("t.csv", text) + options).exits(0).err()).contains(note);
    Ran.lockstep("diff", "duckdb://" + folder.resolve("t.csv") + options, db.url(), "t").exits(0);
    db.execute(
        "UPDATE t SET price = 1234.501 WHERE id = 1",
        "UPDATE t SET day = '2025-01-02' WHERE id = 2");
    assertThat(diff(folder.resolve("t.csv") + options).exits(1).err())
        .contains("0 missing, 0 extra, 2 changed");
  }

  static Stream<Arguments> ambiguous() {
    return Stream.of(
        Arguments.of(HEADER + "1,1,01/02/2025,t,\n", "?dateformat=%d/%m/%Y"),
        Arguments.of(
            HEADER + "1,1,13/02/2025,t,\n2,1,02/13/2025,t,\n", "some dates begin with the day"),
        Arguments.of(HEADER + "1,1,31/12/25,t,\n", "two digits"),
        Arguments.of(HEADER + "1,1,46022,t,\n", "counts of days"),
        Arguments.of(HEADER + "1,\"1,234\",2025-12-31,t,\n", "?decimal_separator=,"),
        Arguments.of("id;price;day;ok;note\n1;1.234;2025-12-31;t;\n", "?decimal_separator=."),
        Arguments.of(
            HEADER + "1,1.234,2025-12-31,t,\n2,\"1,5\",2025-12-31,t,\n", "?decimal_separator=."),
        Arguments.of(
            "id;price;day;ok;note\n1;1,234;2025-12-31;t;\n2;1.5;2025-12-31;t;\n",
            "?decimal_separator=,"),
        Arguments.of(HEADER + "1,1,12/31/2025,t,\n2,1,01.02.2025,t,\n", "?dateformat=%d/%m/%Y"),
        Arguments.of(HEADER + "1,NULL,2025-12-31,t,\n", "?nullstr=NULL"),
        Arguments.of(HEADER + "1,\\N,2025-12-31,t,\n", "?dialect=outfile"),
        Arguments.of(FIRST + SECOND, "?dialect=sqlite"),
        Arguments.of(
            HEADER + FIRST.repeat(29_998) + "3,1,2025-12-31,t,a,b\n" + SECOND,
            "t.csv, line 30000: it has 6 fields, and the header has 5"),
        Arguments.of(
            HEADER + "1,1,2025-12-31,t,\"two\nlines\"\n2,1\n", "t.csv, line 4: it has 2 fields"),
        Arguments.of(
            CLEAN + "3,1,2025-12-31,t,\"open\n" + FIRST, "t.csv, line 4: a quote is never closed"),
        Arguments.of("\n\n", "t.csv, line 1: it has no content"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("ambiguous")
  void whatCannotBeReadForCertainIsOneMessageAndNoRepair(String text, String cause)
      throws IOException {
    Ran ran = diff(save("t.csv", text));
    ran.isRefused(cause);
    assertThat(ran.out()).isEmpty();
    assertThat(ran.err()).hasLineCount(1);
    Ran.lockstep("diff", save("clean.csv", CLEAN), folder.resolve("t.csv"), "-k", "id", "--stats")
        .exits(cause.contains("line") || cause.contains("dialect") ? 2 : 1);
    assertThat(Ran.lockstep("repair", folder.resolve("t.csv"), db.url(), "t").exits(2).out())
        .isEmpty();
  }

  @Test
  void anotherColumnDecidesWhatOneLeavesOpenAndAnIgnoredOneAsksNothing() throws IOException {
    db.fill(
        "t",
        "id int PRIMARY KEY, a date, b timestamp, c time, n int, m double",
        Stream.of("1, '2025-02-01', '2025-12-31 22:00', '10:00', 1234, 0.5"));
    diff(save("t.csv", "id;a;b;c;n;m\n1;01/02/2025;31/12/2025 10:00 PM;10:00;1.234;0,5\n"))
        .exits(0);
    Ran.lockstep(
            "diff",
            db.url(),
            "t",
            save("t.csv", "id,a,b,c,n,m\n1,01/02/2025,2025-12-31 22:00,10:00,1234,0.5\n"),
            "--ignore",
            "a")
        .exits(0);
  }

  @Test
  void nothingIsWrittenFromWeakEvidence() throws IOException {
    db.fill(
        "t",
        "id int PRIMARY KEY, a date, b date, n int, bytes blob",
        Stream.of("1, NULL, NULL, NULL, NULL", "2, NULL, NULL, NULL, NULL"));
    diff(save("t.csv", "id,a,b,n,bytes\n1,12/31/2025,01.02.2025,,\n")).isRefused("column b");
    diff(save("t.csv", "id,a,b,n,bytes\n1,,,,\\000\\377\n")).isRefused("bytea_output");
    Path file = save("t.csv", "id,a,b,n,bytes\n1,31/12/2025,,5€50,\n2,01/02/25,,€5,\n");
    assertThat(
            Ran.lockstep("repair", file + "?dateformat=%d/%m/%Y", db.url(), "t", "--apply")
                .exits(1)
                .err())
        .contains("cannot hold 5€50", "cannot hold 01/02/25");
  }

  @Test
  void noRowIsTakenForAHeaderOrForAnEmptyOne() throws IOException {
    db.fill("t", "k text PRIMARY KEY, v text", Stream.of("'b', 'y'"));
    Path file = save("t.csv", "a,x\nb,y\n");
    diff(file + "?names=k,v").isRefused("&header=false");
    diff(file + "?names=k,v&dialect=sqlite").isRefused("&header=false");
    diff(file + "?names=k,v&header=false").exits(1);
    diff(file + "?names=k,v&header=true").exits(0);
    diff(save("t.csv", "k,v\n\"\",\"\"\nb,y\n,\n")).exits(1);
    db.execute("INSERT INTO t VALUES ('', '')");
    diff(file).exits(0);
  }

  @Test
  void anEncodingIsReadOnceItIsNamed() throws IOException {
    for (String encoding : List.of("cp1252", "utf-16", "utf-16le")) {
      Path file = Files.writeString(folder.resolve("t.txt"), CLEAN, Charset.forName(encoding));
      diff(file).isRefused("t.txt, line " + (encoding.equals("cp1252") ? 2 : 1), "?encoding=");
      diff(file + "?encoding=" + encoding).exits(0);
    }
  }

  @Test
  void aFolderOfPartsIsOneTable() throws IOException {
    save("out/part-0.csv", HEADER + FIRST);
    save("out/part-1.csv", "note,id,price,day,ok\n,2,-0.25,2025-02-01,f\n");
    save("out/part-2.csv", "");
    save("out/_SUCCESS", "");
    save("out/.part-0.csv.crc", "x");
    assertThat(diff(folder.resolve("out")).exits(0).err()).contains("part-2.csv has no content");
    Launch.run(folder, "diff", db.url(), "t", "out").exits(0);
    save("out/part-2.csv", HEADER + "3,1\n");
    diff(folder.resolve("out")).isRefused("part-2.csv, line 2");
    save("out/part-2.csv", "id;price;day;ok;note\n3;1.234;2025-12-31;t;\n");
    diff(folder.resolve("out")).isRefused("part-2.csv", "different delimiters");
  }

  @Test
  void aWorkbookGivesTheValuesOfItsCells() throws IOException {
    Path file =
        workbook(
            texts("Orders"),
            texts(HEADER.strip().split(",", -1)),
            "<c><v>1</v></c><c><v>1234.5</v></c><c s='1'><v>46022</v></c><c t='b'><v>1</v></c>"
                + texts("caf_x00E9_"),
            "<c><v>2</v></c><c><f>-1/4</f><v>-0.25000000000000001</v></c><c"
                + " s='2'><v>45689</v></c><c t='b'><v>0</v></c>");
    diff(file).exits(0);
    diff(file + "?sheet=Other").isRefused("has the sheets Orders");
    diff(save("not.xlsx", CLEAN)).isRefused("cannot read");
  }

  @Test
  void aCellsNumberIsNeverReadAgainAndACellWithNoValueIsNamed() throws IOException {
    db.fill("t", "id int PRIMARY KEY, v decimal(9, 3)", Stream.of("1, 1.234", "2, 1234"));
    String header = texts("id", "v");
    String one = "<c><v>1</v></c>";
    Path file = workbook(header, one + "<c><v>1.234</v></c>", texts("2", "1.234"));
    diff(file + "?decimal_separator=,").exits(0);
    diff(workbook(header, one + "<c><v>1.234</v></c>", texts("2", "1,5")))
        .isRefused("decimal_separator");
    diff(workbook(header, one + "<c><v>1.5</v></c>", texts("2", "1,234")))
        .isRefused("decimal_separator");
    diff(workbook(header, one + "<c><f>1+1</f></c>")).isRefused("B2 has a formula with no result");
    diff(workbook(header, one + "<c t='e'><f>NA()</f><v>#N/A</v></c>")).isRefused("B2 has #N/A");
    diff(workbook(header, one + "<c t='d'><v>2025-12-31</v></c>")).isRefused("strict");
  }

  private static String texts(String... cells) {
    return Stream.of(cells)
        .map("<c t='inlineStr'><is><t>%s</t></is></c>"::formatted)
        .collect(joining());
  }

  private Path workbook(String... rows) throws IOException {
    StringBuilder sheet = new StringBuilder();
    for (int row = 1; row <= rows.length; row++) {
      String cells = rows[row - 1];
      for (char column = 'A'; column <= 'E'; column++) {
        cells = cells.replaceFirst("<c(?! r=)", "<c r='" + column + row + "'");
      }
      sheet.append("<row r='").append(row).append("'>").append(cells).append("</row>");
    }
    String type =
        "<Override PartName='/xl/%s.xml'"
            + " ContentType='application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml'/>";
    Map<String, String> parts =
        Map.of(
            "[Content_Types].xml",
                "<Types>"
                    + type.formatted("workbook", "sheet.main")
                    + type.formatted("styles", "styles")
                    + "</Types>",
            "xl/workbook.xml",
                "<workbook"
                    + " xmlns:r='http://schemas.openxmlformats.org/officeDocument/2006/relationships'><sheets><sheet"
                    + " name='Orders' sheetId='1' r:id='one'/></sheets></workbook>",
            "xl/_rels/workbook.xml.rels",
                "<Relationships><Relationship Id='one' Target='sheet.xml'/></Relationships>",
            "xl/styles.xml",
                "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/><xf"
                    + " numFmtId='31'/></cellXfs></styleSheet>",
            "xl/sheet.xml", "<worksheet><sheetData>" + sheet + "</sheetData></worksheet>");
    Path file = folder.resolve("t.xlsx");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (Map.Entry<String, String> part : parts.entrySet()) {
        zip.putNextEntry(new ZipEntry(part.getKey()));
        zip.write(part.getValue().getBytes(UTF_8));
      }
    }
    return file;
  }

  @Test
  void aFileThatWritesEmptyAsNullIsAskedAboutAndRepairsNeither() throws IOException {
    db.execute("UPDATE t SET note = '' WHERE id = 2");
    Path file = save("t.csv", CLEAN);
    diff(file).isRefused("?dialect=psql");
    diff(file + "?dialect=psql").exits(0);
    Ran.lockstep("diff", file + "?dialect=psql", db.url(), "t").exits(0);
    diff(file + "?dialect=csv").exits(1);
    db.execute("UPDATE t SET note = 'wrong'");
    assertThat(
            Ran.lockstep("repair", file + "?dialect=psql", db.url(), "t", "--apply").exits(1).err())
        .contains("does not say whether note is NULL");
    assertThat(db.query("SELECT note FROM t ORDER BY id")).containsExactly("café", "wrong");
  }

  @Test
  void exportsWithBackslashEscapes() throws IOException {
    db.fill(
        "t",
        "id int PRIMARY KEY, note text",
        Stream.of(
            "1, '\"Big\" one'",
            "2, 'a' || chr(9) || 'b,' || chr(10) || chr(13)",
            "3, '\\N'",
            "4, NULL",
            "5, ''"));
    Map<String, String> exports =
        Map.of(
            "outfile", "1\t\"Big\" one\n2\ta\\\tb,\\\n\r\n3\t\\\\N\n4\t\\N\n5\t\n",
            "batch", "id\tnote\n1\t\"Big\" one\n2\ta\\tb,\\n\r\n3\t\\\\N\n4\tNULL\n5\t\n",
            "copy", "1\t\"Big\" one\n2\ta\\tb,\\n\\r\n3\t\\\\N\n4\t\\N\n5\t\n");
    for (Map.Entry<String, String> export : exports.entrySet()) {
      diff(save("t.txt", export.getValue())).isRefused("?dialect=" + export.getKey());
      diff(folder.resolve("t.txt") + "?dialect=" + export.getKey()).exits(0);
    }
    diff(save("t.csv", "1,\"\\\"Big\\\" one\"\n2,\"a\tb,\\\n\r\"\n3,\"\\\\N\"\n4,\\N\n5,\"\"\n")
            + "?dialect=outfile")
        .exits(0);
  }

  @Test
  void theManualsExamplesWork() throws IOException {
    db.execute("ALTER TABLE t RENAME TO orders");
    Files.createDirectory(folder.resolve("export"));
    db.execute("COPY orders TO '" + folder.resolve("export/1.parquet") + "'");
    save("orders.csv", CLEAN);
    save("outfile.csv", CLEAN.replace("false,", "false,\\N"));
    save("orders.txt", (FIRST + SECOND).replace("false,", "false,\\N").replace(',', '\t'));
    Files.writeString(
        folder.resolve("excel.csv"),
        "id;price;day;ok;note\n1;1234,5;31.12.25;TRUE;café\n2;-0,25;01.02.25;FALSE;\n",
        Charset.forName("cp1252"));
    List<String> examples =
        Files.readAllLines(Path.of("docs/files.md")).stream()
            .filter(line -> line.startsWith("bin/lockstep "))
            .toList();
    assertThat(examples).hasSizeGreaterThan(4);
    for (String example : examples) {
      Ran.lockstep(
              Stream.of(example.replace("'", "").split(" ", -1))
                  .skip(1)
                  .map(
                      word ->
                          word.matches("(postgresql|mysql)://.*")
                              ? db.url()
                              : word.startsWith("duckdb:///")
                                  ? word.replace(":///", "://" + folder + "/")
                                  : word.matches(".*[./].*") ? folder + "/" + word : word)
                  .toArray())
          .exits(0);
    }
  }

  @Test
  @Tag("postgres")
  void postgresOwnTimesBeyondTheUsualYears() throws IOException, SQLException {
    Scratch postgres = scratches.on(Engine.POSTGRES);
    postgres.fill(
        "t",
        "id int PRIMARY KEY, a date, b timestamp, c timestamptz",
        Stream.of(
                "0044-03-15 12:00:00.5 BC",
                "15000-01-01 00:00",
                "0001-01-01 00:00 BC",
                "0001-12-31 23:00 BC")
            .map(time -> time.hashCode() + (", '" + time + "'").repeat(3)));
    try (Connection connection = postgres.connections().open();
        OutputStream out = Files.newOutputStream(folder.resolve("t.csv"))) {
      connection.createStatement().execute("SET TimeZone = 'Asia/Kathmandu'");
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyOut("COPY t TO STDOUT CSV HEADER", out);
    }
    Ran.lockstep("diff", postgres.url(), "t", folder.resolve("t.csv")).exits(0);
  }
}
