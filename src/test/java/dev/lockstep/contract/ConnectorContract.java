package dev.lockstep.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.sql.Sql;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.testing.Changes;
import dev.lockstep.testing.Diffs;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Waiting;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What every connector must do. A connector's suite extends {@link PlainContract} or {@link
 * WritableContract}, and lists its engine's types. These tests only create tables and insert rows.
 */
public abstract class ConnectorContract {
  @Order(1)
  @RegisterExtension
  protected final Scratches scratches = new Scratches();

  protected Scratch source;
  protected Scratch target;

  /** A database to make tables in. It may be the same one each time. */
  protected abstract Scratch scratch();

  protected abstract List<Sample> samples();

  /** Creates the named types that the samples use. */
  protected void prepare(Scratch database) {}

  /**
   * The engine's type for int, bigint, text, double precision, timestamp, or a varchar or decimal
   * with its size.
   */
  protected String own(String type) {
    return type.equals("timestamp") ? "timestamp NULL" : type;
  }

  /** A type of text that sorts by code points, if the engine has one. */
  protected String sortable(String text) {
    return text;
  }

  protected String literal(String text) {
    return text == null ? "NULL" : "'" + text.replace("'", "''") + "'";
  }

  /** A sample's value or a literal, as something that a column of the type takes. */
  protected String value(String type, String sql) {
    return sql;
  }

  protected String withDefault(Sample sample) {
    return sample.type();
  }

  /** Whether a table whose key is an int, a sortable text and a decimal is cut into ranges. */
  protected boolean cutsRanges() {
    return true;
  }

  /** Whether the engine sums a column of this type in SQL. */
  protected boolean sums(Sample sample) {
    return true;
  }

  protected boolean hasEmptyText() {
    return true;
  }

  protected int maxColumns() {
    return 1000;
  }

  /** The statement that makes a table. Every name is quoted. */
  protected String create(String table, Map<String, String> columns, List<String> key) {
    return "CREATE TABLE %s (%s%s)"
        .formatted(
            table,
            columns.entrySet().stream()
                .map(column -> column.getKey() + " " + column.getValue())
                .collect(joining(", ")),
            key.isEmpty() ? "" : ", PRIMARY KEY (" + String.join(", ", key) + ")");
  }

  protected String quote(String name) {
    return Sql.quote(name);
  }

  protected String drop(String table) {
    return "DROP TABLE IF EXISTS " + table;
  }

  protected String insert(String table, List<String> rows) {
    return rows.stream().collect(joining("), (", "INSERT INTO " + table + " VALUES (", ")"));
  }

  @BeforeEach
  void createDatabases() {
    source = scratch();
    target = scratch();
    prepare(source);
    prepare(target);
  }

  /** A table's columns, each as a name and the engine's type. The key is the first so many. */
  protected final class Shape {
    private final Map<String, String> columns = new LinkedHashMap<>();
    private final int keyed;

    public Shape(int keyed, String... namesAndTypes) {
      this.keyed = keyed;
      for (int i = 0; i < namesAndTypes.length; i += 2) {
        columns.put(quote(namesAndTypes[i]), namesAndTypes[i + 1]);
      }
    }

    /** Makes the table anew. A row holds a value or a literal for each column. */
    public void fill(Scratch side, String table, Stream<List<String>> rows) {
      side.execute(
          Stream.concat(
                  Stream.of(
                      drop(quote(table)),
                      create(
                          quote(table), columns, columns.keySet().stream().limit(keyed).toList())),
                  inserts(table, rows))
              .toArray(String[]::new));
    }

    public void add(Scratch side, String table, Stream<List<String>> rows) {
      inserts(table, rows).forEach(side::execute);
    }

    private Stream<String> inserts(String table, Stream<List<String>> rows) {
      List<String> types = List.copyOf(columns.values());
      List<String> tuples =
          rows.map(
                  row ->
                      IntStream.range(0, types.size())
                          .mapToObj(i -> value(types.get(i), row.get(i)))
                          .collect(joining(", ")))
              .toList();
      return tuples.isEmpty() ? Stream.of() : Stream.of(insert(quote(table), tuples));
    }
  }

  protected static List<String> row(Object... values) {
    return Stream.of(values).map(Object::toString).toList();
  }

  /** A row for each id from 1 on. */
  protected static Stream<List<String>> rows(int count, IntFunction<List<String>> row) {
    return IntStream.rangeClosed(1, count).mapToObj(row);
  }

  static List<String> numbered(int count, String rest) {
    return IntStream.rangeClosed(1, count).mapToObj(n -> n + rest).toList();
  }

  /** The source's table t and the target's u. */
  private Pair pair(String... key) {
    return new Pair(source, "t", target, "u", Scope.keyedBy(List.of(key)));
  }

  private Stream<DynamicTest> forEachType(Consumer<Sample> test) {
    return samples().stream()
        .map(
            sample ->
                DynamicTest.dynamicTest(
                    sample.type(),
                    () -> {
                      try {
                        test.accept(sample);
                      } catch (RuntimeException | AssertionError failure) {
                        throw new AssertionError(
                            sample.type() + ": " + failure.getMessage(), failure);
                      }
                    }));
  }

  /** Row (i, j) holds value i on the source and value j on the target. */
  @TestFactory
  Stream<DynamicTest> noValueIsMistakenForAnother() {
    return forEachType(
        sample -> {
          List<String> values = sample.withNull();
          List<Integer> ids =
              IntStream.range(0, values.size() * 100)
                  .filter(id -> id % 100 < values.size())
                  .boxed()
                  .toList();
          List<Integer> equal = ids.stream().filter(id -> id / 100 == id % 100).toList();
          Shape shape = new Shape(1, "id", own("int"), "v", sample.type());
          shape.fill(source, "t", ids.stream().map(id -> row(id, values.get(id / 100))));
          for (Pair pair :
              this instanceof WritableContract
                  ? List.of(pair("id"), new Pair(source, "t", source, "twin", Scope.WHOLE))
                  : List.of(pair("id"))) {
            shape.fill(
                pair.target(),
                pair.targetTable(),
                ids.stream().map(id -> row(id, values.get(id % 100))));
            assertThat(pair.diff())
                .containsExactlyInAnyOrderElementsOf(
                    ids.stream()
                        .filter(id -> !equal.contains(id))
                        .map(id -> "changed [" + id + "]")
                        .toList());
          }
          assertThat(pair("id").cannotSum().isEmpty())
              .as("%s", pair("id").cannotSum())
              .isEqualTo(sums(sample));
          // Neighbours that differ would get a leaf read anyway, so each row's own hash is checked
          // too.
          for (Fingerprint fingerprint : List.of(Fingerprint.NATIVE, Fingerprint.PORTABLE)) {
            assertThat(pair("id").sameChecksums(fingerprint, ids))
                .as("%s", fingerprint)
                .isEqualTo(equal);
          }
          pair("id").sameWorkerHashes().ifPresent(same -> assertThat(same).isEqualTo(equal));
        });
  }

  @TestFactory
  Stream<DynamicTest> theChecksumTheQueryAndTheStreamAgree() {
    return forEachType(
        sample -> {
          Random random = new Random(sample.type().hashCode());
          List<String> values =
              Stream.concat(
                      sample.withNull().stream(),
                      Stream.generate(() -> sample.random().apply(random)).limit(150))
                  .toList();
          Shape shape = new Shape(1, "id", own("int"), "v", withDefault(sample));
          shape.fill(source, "t", Stream.of());
          shape.fill(target, "u", Stream.of());
          var unused =
              pair("id")
                  .with(
                      (stores, comparison) -> {
                        List<Row> streamed =
                            streamedBy(
                                stores,
                                comparison,
                                () ->
                                    shape.add(
                                        source,
                                        "t",
                                        IntStream.range(0, values.size())
                                            .mapToObj(id -> row(id, values.get(id)))));
                        List<Row> queried = asStored(stores, comparison);
                        assertThat(queried).hasSameSizeAs(values);
                        assertMatchesTheReference(stores, comparison, queried);
                        if (streamed != null) {
                          UnaryOperator<Row> convert =
                              ValueConversion.ofRows(comparison.projection(Side.SOURCE).fields());
                          Function<Row, String> canonical =
                              row ->
                                  comparison.columns().get(1).canonical(convert.apply(row).get(1));
                          assertThat(streamed.stream().map(canonical))
                              .containsExactlyElementsOf(queried.stream().map(canonical).toList());
                        }
                        return queried;
                      });
        });
  }

  /** Inserts rows, and returns those that the stream shows, or null if there is none. */
  private List<Row> streamedBy(Stores stores, Comparison comparison, Runnable insert) {
    ChangeCapture capture = stores.source().capture(source.name());
    if (capture.absence(List.of(source.table("t"))).isPresent()) {
      insert.run();
      return null;
    }
    capture.start();
    Waiting.until(
        "the table is streamed",
        () ->
            capture
                .follow(List.of(comparison.projection(Side.SOURCE)))
                .containsValue(ChangeCapture.Following.STREAMED));
    try (Changes changes = new Changes(source, stores.source(), ChangeLog.Cursor.START, "t")) {
      insert.run();
      return changes.take().stream()
          .filter(StreamEvent.Change.class::isInstance)
          .map(change -> ((StreamEvent.Change) change).after())
          .toList();
    } finally {
      Waiting.until("the stream has gone", () -> !capture.inUse());
      capture.remove(Optional.empty(), removed -> {});
    }
  }

  /** The source's rows in order, before any conversion. */
  private static List<Row> asStored(Stores stores, Comparison comparison) {
    Projection own = comparison.projection(Side.SOURCE);
    List<Row> rows = new ArrayList<>();
    stores
        .source()
        .reader(
            new Projection(
                own.table(),
                own.fields().stream()
                    .map(field -> new Projection.Field(field.column(), field.column(), Kind.OTHER))
                    .toList(),
                own.key(),
                own.filter()))
        .scan(new RowSelection.Everything(), rows::add);
    rows.sort(Comparator.comparing(row -> Integer.parseInt(row.get(0))));
    return rows;
  }

  private static void assertMatchesTheReference(
      Stores stores, Comparison comparison, List<Row> rows) {
    List<KeyRange> leaves =
        KeyRange.ALL.splitAt(rows.stream().skip(1).map(row -> Key.of(row.get(0))).toList());
    List<Checksum> sums =
        Pair.reader(stores, comparison, Side.SOURCE)
            .checksum(new RowSelection.Ranges(leaves), Fingerprint.PORTABLE, -5);
    for (int i = 0; i < rows.size(); i++) {
      assertThat(sums.get(i))
          .as("%s", rows.get(i))
          .isEqualTo(
              new Checksum(
                  1,
                  PortableFingerprint.hash(
                      comparison.projection(Side.SOURCE).fields(), rows.get(i), -5)));
    }
  }

  /**
   * Each value is a key. One row of each is left out of the target, and must be the one that is
   * reported.
   */
  @TestFactory
  @Tag("heavy")
  Stream<DynamicTest> anyTypeCanBeAKey() {
    return forEachType(
        sample -> {
          Shape shape = new Shape(sample.keyable() ? 2 : 0, "k", sample.type(), "n", own("int"));
          List<List<String>> rows =
              IntStream.range(0, sample.values().size() * 5)
                  .mapToObj(n -> row(sample.values().get(n / 5), n))
                  .toList();
          shape.fill(source, "t", rows.stream());
          shape.fill(target, "u", rows.stream().filter(row -> !row.get(1).matches("\\d*[38]")));
          assertThat(pair().diff())
              .hasSameSizeAs(sample.values())
              .allMatch(difference -> difference.matches("(?s)missing \\[.*, \\d*[38]]"));
          pair().assertEveryRowIsFoundByItsKey();
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          text; 'a|b', 'c'; 'a', 'b|c'
          text; 'ab', ''; 'a', 'b'
          text; 'a,1:b', 'c'; 'a', 'b,1:c'
          text; NULL, 'N'; 'N', NULL
          text; NULL, ''; '', NULL
          double precision; 0, 1.5; 1.5, 0
          double precision; NULL, 0; 0, NULL
          bigint; NULL, 1; 1, 0
          bigint; 1, 11; 11, 1
          """)
  void valuesThatMoveBetweenColumnsOrRowsAreSeen(String type, String one, String other) {
    Assumptions.assumeTrue(hasEmptyText() || !one.equals("NULL, ''"));
    Shape shape = new Shape(1, "id", own("int"), "a", own(type), "b", own(type));
    BiFunction<String, String, Stream<List<String>>> rows =
        (first, second) ->
            rows(
                60,
                id ->
                    List.of(
                        (id + ", " + (id == 1 ? first : id == 2 ? second : "NULL, NULL"))
                            .split(", ")));
    shape.fill(source, "t", rows.apply(one, other));
    shape.fill(target, "u", rows.apply(other, one));
    assertThat(pair("id").diff()).containsExactly("changed [1]", "changed [2]");
  }

  @Test
  void fourRowsThatAllMoveByTenMinutesAreSeen() {
    Shape shape = new Shape(1, "id", own("int"), "made", own("timestamp"));
    shape.fill(source, "t", rows(40, id -> row(id, "'2026-01-31 12:00:00'")));
    shape.fill(
        target,
        "u",
        rows(40, id -> row(id, id <= 4 ? "'2026-01-31 12:10:00'" : "'2026-01-31 12:00:00'")));
    assertThat(pair("id").diff())
        .containsExactly("changed [1]", "changed [2]", "changed [3]", "changed [4]");
  }

  @Test
  void duplicatesAndNullKeysAreCounted() {
    Shape shape = new Shape(0, "k", own("int"), "v", own("text"));
    shape.fill(source, "t", rows(61, id -> row(id == 61 ? "NULL" : id, "'v'")));
    shape.fill(
        target, "u", rows(63, id -> id == 61 ? row("NULL", "'w'") : row(id > 61 ? 5 : id, "'v'")));
    assertThat(pair("k").diff()).containsExactly("changed [null]", "extra [5]", "extra [5]");
    assertThat(pair().diff())
        .containsExactly("extra [5, v]", "extra [5, v]", "extra [null, w]", "missing [null, v]");
    pair("k").assertEveryRowIsFoundByItsKey();
    pair().assertEveryRowIsFoundByItsKey();
  }

  @Test
  void emptyAndWideTables() {
    int count = maxColumns();
    Shape shape =
        new Shape(
            1,
            IntStream.range(0, count)
                .boxed()
                .flatMap(i -> Stream.of(i == 0 ? "Mixed Case" : "c" + i, own("int")))
                .toArray(String[]::new));
    Function<String, Stream<List<String>>> rows =
        last ->
            rows(
                4,
                id ->
                    IntStream.range(0, count)
                        .mapToObj(
                            i ->
                                i == 0
                                    ? Integer.toString(id)
                                    : i == count - 1 && id == 4 ? last : "NULL")
                        .toList());
    shape.fill(source, "t", Stream.of());
    shape.fill(target, "u", Stream.of());
    assertThat(pair("Mixed Case").diff()).isEmpty();
    shape.add(source, "t", rows.apply("NULL"));
    assertThat(pair("Mixed Case").diff()).hasSize(4);
    shape.add(target, "u", rows.apply("0"));
    assertThat(pair("Mixed Case").diff()).containsExactly("changed [4]");
  }

  /** A name with those of the characters that the engine allows in one. */
  protected String allowed(String name) {
    return name;
  }

  @Test
  void namesAndKeysNeverBecomeSql() {
    String table = allowed("a \"b\".`c`; ?'--");
    Shape shape =
        new Shape(
            1,
            "select",
            own("varchar(40)"),
            allowed("it's \"a\".`b`?"),
            own("int"),
            "t",
            own("int"),
            allowed("100%s\\"),
            own("int"),
            allowed("{fn x}] $v"),
            own("int"));
    List<String> keys =
        List.of(
            "'); DROP TABLE t; --",
            "\\",
            "\\'",
            "?",
            "$1",
            "%",
            "\"",
            "a\nb",
            "1 OR 1=1",
            "{d '2026-01-31'}",
            "$s $t $n");
    List<List<String>> rows = keys.stream().map(key -> row(literal(key), 1, 1, 1, 1)).toList();
    shape.fill(target, table, rows.stream().skip(1));
    shape.fill(source, table + "2", rows.stream());
    shape.fill(source, "twin", rows.stream().skip(1));
    Scope scope = Scope.keyedBy(List.of("select"));
    for (Pair pair :
        List.of(
            new Pair(source, table + "2", target, table, scope),
            new Pair(source, table + "2", source, "twin", scope))) {
      assertThat(pair.diff()).containsExactly("missing [" + keys.get(0) + "]");
      pair.assertEveryRowIsFoundByItsKey();
    }
    try (Stores stores = source.against(target)) {
      TableFinder finder = new TableFinder(Side.TARGET, stores.target());
      assertThat(List.of(table, Sql.quote(table), target.table(table).toString()))
          .allSatisfy(written -> assertThat(finder.find(written)).isEqualTo(target.table(table)));
    }
  }

  @Test
  void randomTablesWithCompositeKeysGiveWhatANaiveDiffGives() {
    Shape shape =
        new Shape(
            3,
            "a",
            own("int"),
            "b",
            sortable(own("varchar(9)")),
            "c",
            own("decimal(9, 2)"),
            "v",
            own("text"));
    for (int seed = 0; seed < 10; seed++) {
      Random random = new Random(seed);
      int odds = 2 + random.nextInt(80);
      List<List<Row>> rows = List.of(new ArrayList<>(), new ArrayList<>());
      for (int n = 0; n < 240; n += 1 + random.nextInt(2)) {
        for (List<Row> side : rows) {
          if (random.nextInt(odds) > 0) {
            side.add(
                Row.of(
                    n < 80 ? "-1" : n < 160 ? "1" : "11",
                    "k" + n / 8 % 10,
                    Integer.toString(n % 8 * 10 + 1),
                    random.nextInt(odds) > 0 ? "same" : null));
          }
        }
      }
      Function<Row, List<String>> written =
          row -> row.values().stream().map(this::literal).toList();
      shape.fill(source, "t", rows.get(0).stream().map(written));
      shape.fill(target, "u", rows.get(1).stream().map(written));
      Pair pair = pair("a", "b", "c");
      assertThat(pair.<Boolean>with((stores, comparison) -> comparison.sortsAlike()))
          .isEqualTo(cutsRanges());
      assertThat(pair.diff())
          .as("seed %d", seed)
          .isEqualTo(Diffs.naive(rows.get(0), rows.get(1), 3).differences());
    }
  }

  protected String view(String name, String table) {
    return "CREATE OR REPLACE VIEW " + name + " AS SELECT * FROM " + table;
  }

  @Test
  void filtersRenamesAndViews() {
    Function<String, Shape> shape =
        key -> new Shape(1, key, own("int"), "note", own("varchar(9)"), "made", own("timestamp"));
    shape
        .apply("id")
        .fill(
            source,
            "t",
            rows(
                60,
                id ->
                    row(
                        id,
                        id > 50 ? "'b'" : "'a?'",
                        id < 10 ? "'2026-01-31 12:00:01'" : "'2026-01-31 12:00:00'")));
    shape
        .apply("number")
        .fill(target, "copy", rows(49, id -> row(id, "'a?'", "'2026-01-31 12:00:00'")).skip(9));
    target.execute(view(quote("seen"), quote("copy")));
    String note = this instanceof WritableContract ? "t.note" : quote("t") + "." + quote("note");
    Scope scope =
        new Scope(
                List.of("id"),
                List.of(),
                List.of(),
                Map.of("id", "number"),
                false,
                new Filter(note + " = 'a?' -- why?", null),
                Filter.NONE)
            .within(
                new Filter.Window(
                    "made", null, Instant.parse("2026-01-31T12:00:01Z").toEpochMilli()));
    for (String table : List.of("copy", "seen")) {
      Pair pair = new Pair(source, "t", target, table, scope);
      assertThat(pair.diff()).containsExactly("missing [50]");
      pair.assertEveryRowIsFoundByItsKey();
    }
  }

  /** The target has marked rows 1 to 3 and 41, of which the source has deleted only the last. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          int; 1; 0
          varchar(9); 'True'; 'false'
          timestamp; '2026-01-31 12:00:00'; NULL
          """)
  void aRowThatIsMarkedAsDeletedIsAbsent(String type, String deleted, String live) {
    new Shape(1, "id", own("int")).fill(source, "t", rows(40, id -> row(id)));
    new Shape(1, "id", own("int"), "gone", own(type))
        .fill(
            target,
            "u",
            rows(42, id -> row(id, id <= 3 || id == 41 ? deleted : id % 2 == 0 ? live : "NULL")));
    Scope scope = Scope.keyedBy(List.of("id")).deletedBy("gone");
    Pair pair = new Pair(source, "t", target, "u", scope);
    assertThat(pair.diff())
        .containsExactly("extra [42]", "missing [1]", "missing [2]", "missing [3]");
    pair.assertEveryRowIsFoundByItsKey();
    assertThat(
            new Pair(target, "u", source, "t", scope)
                .<Boolean>with((stores, comparison) -> comparison.lacking().isEmpty()))
        .isTrue();
  }
}
