package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.UntypedReading;
import dev.lockstep.spi.SupportsUntypedColumns;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of some files of text, and what one pass over all their fields has shown. It is
 * immutable but for a cache.
 */
final class TextTable {
  /** What some field of a column may be like, as SQL on {@code $v}. */
  enum Sign {
    ANY("true"),
    EMPTY_TEXT("$v = ''"),
    BACKSLASH_N("$v = '\\N'"),
    NULL_WORD("$v = 'NULL'"),
    ESCAPE("contains($v, '\\')"),
    NO_ESCAPE(
        "CASE WHEN contains($v, '\\') THEN contains(regexp_replace($v, '\\\\[0nrt\\\\]', '', 'g'),"
            + " '\\') ELSE false END"),
    OCTAL_ESCAPE(
        "CASE WHEN contains($v, '\\') THEN regexp_matches($v, '\\\\[0-3][0-7][0-7]') ELSE false"
            + " END"),
    POINT("contains($v, '.')"),
    NO_NUMBER("TRY_CAST($v AS DOUBLE) IS NULL"),
    NO_ISO_DATE("$v[5] <> '-'");

    private final String sql;

    Sign(String sql) {
      this.sql = sql;
    }
  }

  /** {@code isRow} is the SQL that leaves them out. */
  private record EmptyRows(String isRow, long count) {}

  private static final List<Sign> SIGNS = List.of(Sign.values());

  private final Database database;
  private final String from;
  private final TextLayout layout;
  private final TextOptions options;
  private final List<String> notes;
  private final Map<String, Integer> signs = new LinkedHashMap<>();
  private final long rows;
  private final EmptyRows allNull;
  private final EmptyRows allEmpty;
  private final Map<Map<String, Type>, ColumnSpellings> spellings = new ConcurrentHashMap<>();

  TextTable(
      Database database, String from, TextLayout layout, TextOptions options, List<String> notes) {
    this.database = database;
    this.from = from;
    this.layout = layout;
    this.options = options;
    this.notes = notes;
    List<String> names = List.copyOf(ReaderCall.columns(database, from).keySet());
    UnaryOperator<String> hasAny =
        value ->
            names.stream()
                .filter(
                    name ->
                        layout.names().contains(name) || options.get(ReaderCall.UNION).isPresent())
                .map(name -> value.formatted(field(name)))
                .collect(joining(", ", "coalesce(", ") IS NOT NULL"));
    String hasValue = hasAny.apply("%s");
    String hasText = hasAny.apply("nullif(%s, '')");
    List<Long> figures =
        aggregate(
            Stream.concat(
                    Stream.of(
                        "count(*)",
                        "count(*) FILTER (NOT " + hasValue + ")",
                        "count(*) FILTER (NOT " + hasText + ")"),
                    names.stream()
                        .map(
                            name ->
                                anyOf(field(name), SIGNS.stream().map(sign -> sign.sql).toList())))
                .toList());
    this.rows = figures.get(0);
    this.allNull = new EmptyRows(hasValue, figures.get(1));
    this.allEmpty = new EmptyRows(hasText, figures.get(2));
    for (int i = 0; i < names.size(); i++) {
      signs.put(names.get(i), figures.get(i + 3).intValue());
    }
  }

  /** A column that a folder's name adds has a type. */
  static String field(String name) {
    return "CAST(lockstep_stored." + Sql.quote(name) + " AS VARCHAR)";
  }

  /** An aggregate with a bit for each condition that some value meets. */
  static String anyOf(String value, List<String> conditions) {
    return IntStream.range(0, conditions.size())
        .mapToObj(
            i ->
                "CAST(%s AS INTEGER) * %d"
                    .formatted(conditions.get(i).replace("$v", value), 1 << i))
        .collect(joining(" + ", "bit_or(CASE WHEN " + value + " IS NOT NULL THEN ", " END)"));
  }

  List<Long> aggregate(List<String> aggregates) {
    return database.one(
        Sql.of("SELECT " + String.join(", ", aggregates) + " FROM " + from + " AS lockstep_stored"),
        row -> {
          List<Long> figures = new ArrayList<>();
          while (figures.size() < aggregates.size()) {
            figures.add(row.getLong(figures.size() + 1));
          }
          return figures;
        });
  }

  String from() {
    return from;
  }

  long rows() {
    return rows;
  }

  char delimiter() {
    return layout.delimiter();
  }

  boolean has(String column, Sign sign) {
    return (signs.getOrDefault(column, 0) >> SIGNS.indexOf(sign) & 1) == 1;
  }

  private boolean has(Sign sign) {
    return signs.keySet().stream().anyMatch(column -> has(column, sign));
  }

  /** A spreadsheet may save columns beyond the last, which have neither a name nor a value. */
  List<Column> columns() {
    return signs.keySet().stream()
        .filter(name -> !layout.hasHeader() || !TextLayout.isUnnamed(name) || has(name, Sign.ANY))
        .map(
            name ->
                new Column(
                    name,
                    Type.scalar(
                        "text", "duckdb:VARCHAR", Kind.UNTYPED, Type.UNLIMITED, Type.UNLIMITED),
                    true,
                    null,
                    null,
                    null,
                    null,
                    options.dialect().writesEmptyAsNull()))
        .toList();
  }

  static String dialects(TextOptions options) {
    return "name its dialect after its name: %s for sqlite3 -csv, %s for MySQL's INTO OUTFILE, %s for mysql -B, or %s for PostgreSQL's COPY"
        .formatted(
            options.adding("dialect=sqlite"),
            options.adding("dialect=outfile"),
            options.adding("dialect=batch"),
            options.adding("dialect=copy"));
  }

  /** Fails if the fields could be another dialect's, which reads them otherwise. */
  void requireKnownDialect() {
    boolean tabs = layout.delimiter() == '\t';
    String sign =
        has(Sign.BACKSLASH_N)
            ? "the field \\N, which may mean NULL"
            : tabs && has(Sign.NULL_WORD)
                ? "the field NULL, which may be a text"
                : tabs && has(Sign.ESCAPE) && !has(Sign.NO_ESCAPE)
                    ? "backslashes, which may be escapes"
                    : null;
    if (sign != null && options.leavesNullOpen()) {
      throw new LockstepException(
          "%s has %s. Give %s to take every field as it is, or %s"
              .formatted(
                  options.file().database(),
                  sign,
                  options.adding("dialect=csv"),
                  dialects(options)));
    }
  }

  TableSchema readAgainst(TableSchema table, SupportsUntypedColumns.Counterpart other) {
    List<Column> stored = table.columns();
    List<String> remarks = new ArrayList<>(notes);
    List<Column> columns = named(stored, other, remarks);
    Map<String, Type> types = new LinkedHashMap<>();
    for (int i = 0; i < stored.size(); i++) {
      String name = stored.get(i).name();
      other
          .columnFor()
          .apply(columns.get(i).name())
          .ifPresent(column -> types.put(name, column.type()));
    }
    if (types.isEmpty()
        && !other.mapped()
        && other.table().columns().stream().anyMatch(column -> column.kind() != Kind.UNTYPED)) {
      throw new LockstepException(
          "%s: its header names none of the columns of %s. If it has no header, and has their order, write %s after its name. Otherwise give delim or skip, or %s"
              .formatted(
                  options.file().database(),
                  other.table().name(),
                  options.adding("header=false"),
                  dialects(options)));
    }
    List<Column> required =
        columns.stream()
            .flatMap(column -> other.columnFor().apply(column.name()).stream())
            .filter(column -> !column.nullable())
            .toList();
    // Where only texts must have a value, a row of empty texts can be real.
    EmptyRows blank =
        !required.isEmpty() && required.stream().allMatch(column -> column.kind() == Kind.TEXT)
            ? allNull
            : allEmpty;
    long blankRows = blank.count();
    // A table with no key, and nothing that must have a value, may have rows that are all NULL.
    boolean skipsBlanks = blankRows > 0 && (other.keyed() || !required.isEmpty());
    if (blankRows > 0) {
      remarks.add(
          String.format(
              Locale.ROOT,
              "%,d empty %s %s",
              blankRows,
              blankRows == 1 ? "row is" : "rows are",
              skipsBlanks
                  ? "skipped"
                  : "compared, as there is no key. Name one with -k to skip them"));
    }
    ColumnSpellings decided =
        spellings.computeIfAbsent(types, unused -> new ColumnSpellings(this, types, options));
    Map<String, String> decisions =
        new HashMap<>(remarks.isEmpty() ? Map.of() : Map.of("", String.join("; ", remarks)));
    Map<String, String> questions = new HashMap<>();
    List<String> fields = new ArrayList<>();
    for (int i = 0; i < stored.size(); i++) {
      String name = columns.get(i).name();
      ColumnSpellings.Spelling spelling = decided.of(stored.get(i).name());
      fields.add(spelling.sql());
      Stream.ofNullable(spelling.remark())
          .forEach(remark -> (spelling.isOpen() ? questions : decisions).put(name, remark));
    }
    return table.readAs(
        columns,
        new UntypedReading(
            fields, skipsBlanks ? blank.isRow() : null, decisions, questions, emptyQuestion()));
  }

  /** With no header, the columns are the other side's in their order. */
  private List<Column> named(
      List<Column> stored, SupportsUntypedColumns.Counterpart other, List<String> remarks) {
    List<Column> theirs = other.table().columns();
    if (layout.hasHeader()
        || !options.names().isEmpty()
        || stored.stream().anyMatch(column -> other.columnFor().apply(column.name()).isPresent())
        || TextLayout.isUnnamed(theirs.get(0).name())) {
      return stored;
    } else if (stored.size() != theirs.size()) {
      throw new LockstepException(
          "%s has no header and %d fields, and %s has %d columns. Name the fields after the file's name, as in %s"
              .formatted(
                  options.file().database(),
                  stored.size(),
                  other.table().name(),
                  theirs.size(),
                  options.adding("names=id,price")));
    }
    remarks.add(
        "there is no header, so the fields are taken for the other side's columns in their order");
    return IntStream.range(0, stored.size())
        .mapToObj(i -> stored.get(i).named(theirs.get(i).name()))
        .toList();
  }

  private @Nullable String emptyQuestion() {
    return !options.leavesNullOpen() || has(Sign.EMPTY_TEXT)
        ? null
        : "%s has none, so it may write that as it writes NULL. After its name, write %s if psql --csv wrote it, %s for a spreadsheet, or %s if an empty field is NULL"
            .formatted(
                options.file().database(),
                options.adding("dialect=psql"),
                options.adding("dialect=excel"),
                options.adding("dialect=csv"));
  }
}
