package dev.lockstep.connector.duckdb;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a file spells its numbers and its dates, where one value could be read in two ways. A
 * column's own values decide, and failing those the file's other columns. Where nothing does, the
 * user is asked.
 */
final class ColumnSpellings {
  /** {@code remark} is what was decided or, if it {@code isOpen}, the question. */
  record Spelling(String sql, @Nullable String remark, boolean isOpen) {}

  /**
   * What a column's values show of two readings: a point or a comma before a fraction, or the day
   * or the month first.
   *
   * @param flagged some number such as 1,234, or some year of two digits
   * @param marks a bit for some number such as 1.234, or for each separator that the dates have
   */
  private record Evidence(
      boolean onlyFirst, boolean onlySecond, boolean either, boolean flagged, long marks) {
    static Evidence of(long bits) {
      return new Evidence(
          (bits & 1) > 0, (bits & 2) > 0, (bits & 4) > 0, (bits & 8) > 0, bits >> 4);
    }

    /** Whether it is the first reading, if the evidence rules out just one. */
    Optional<Boolean> choice() {
      return onlyFirst == onlySecond ? Optional.empty() : Optional.of(onlyFirst);
    }

    boolean isMixed() {
      return onlyFirst && onlySecond;
    }

    /** The column's own choice or, if its values leave that open, the one of all the columns. */
    Optional<Boolean> choiceAmong(Collection<Evidence> all) {
      if (onlyFirst || onlySecond || !either) {
        return choice();
      }
      boolean first = all.stream().anyMatch(Evidence::onlyFirst);
      return first == all.stream().anyMatch(Evidence::onlySecond)
          ? Optional.empty()
          : Optional.of(first);
    }
  }

  private static final String SPACES = " '’\u00a0\u202f";

  /** A number in ASCII with its sign in front, which accounts write as (5) or as 5-. */
  private static final String SIGNED_NUMBER =
      "regexp_replace(translate(trim($v), '−０１２３４５６７８９', '-0123456789'),"
          + " '^\\((.*)\\)$|^(.+)-$', '-\\1\\2')";

  private static final String BARE_NUMBER =
      "regexp_replace(" + SIGNED_NUMBER + ", '^([+-]?)[$€£¥][ \u00a0]?|[ \u00a0]?[$€£¥]$', '\\1')";
  private static final String DAY_AND_MONTH = "'^ *(\\d\\d?)[-/.](\\d\\d?)[-/.](\\d{4})(\\D.*)?$'";

  private final TextTable table;
  private final TextOptions options;
  private final Map<String, Spelling> spellings = new HashMap<>();

  /** {@code types} are the other side's, by the file's columns. */
  ColumnSpellings(TextTable table, Map<String, Type> types, TextOptions options) {
    this.table = table;
    this.options = options;
    Function<Predicate<Kind>, List<String>> columns =
        wanted ->
            types.entrySet().stream()
                .filter(each -> !each.getValue().array() && wanted.test(each.getValue().kind()))
                .map(Map.Entry::getKey)
                .toList();
    List<String> untyped = columns.apply(Kind.UNTYPED::equals);
    decideNumbers(
        columns.apply(Set.of(Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT)::contains),
        columns.apply(Kind.INTEGER::equals),
        untyped);
    decideDates(columns.apply(Kind::isMoment), untyped);
    if (!options.dialect().writesRawBytes()) {
      columns.apply(Kind.BINARY::equals).stream()
          .filter(column -> table.has(column, TextTable.Sign.OCTAL_ESCAPE))
          .forEach(
              column ->
                  ask(
                      column,
                      "it has escapes such as \\000. Export it again with bytea_output = hex"));
    }
    if (options.leavesNullOpen()) {
      columns.apply(kind -> kind.isPlain() && kind != Kind.BINARY).stream()
          .filter(column -> table.has(column, TextTable.Sign.NULL_WORD))
          .forEach(
              column ->
                  ask(
                      column,
                      "it has the word NULL. If that means NULL in every column, write "
                          + options.adding("nullstr=NULL")
                          + " after the file's name, and otherwise "
                          + options.adding("dialect=csv")));
    }
  }

  Spelling of(String column) {
    return spellings.getOrDefault(column, new Spelling(TextTable.field(column), null, false));
  }

  private void decide(String column, String sql, @Nullable String remark) {
    spellings.put(column, new Spelling(sql.replace("$v", TextTable.field(column)), remark, false));
  }

  private void ask(String column, String question) {
    spellings.put(column, new Spelling(TextTable.field(column), question, true));
  }

  private Map<String, Evidence> gather(List<String> columns, String... conditions) {
    List<Long> bits =
        columns.isEmpty()
            ? List.of()
            : table.aggregate(
                columns.stream()
                    .map(column -> TextTable.anyOf(TextTable.field(column), List.of(conditions)))
                    .toList());
    return IntStream.range(0, columns.size())
        .boxed()
        .collect(toMap(columns::get, i -> Evidence.of(bits.get(i))));
  }

  /**
   * The columns whose values all meet a condition. Another file has no types to say which columns
   * an option is meant for, so it applies to those.
   */
  private List<String> fitting(List<String> columns, String fits) {
    return gather(columns, fits, "NOT (" + fits + ")").entrySet().stream()
        .filter(each -> each.getValue().choice().orElse(false))
        .map(Map.Entry::getKey)
        .toList();
  }

  private void decideNumbers(List<String> columns, List<String> whole, List<String> untyped) {
    Optional<Boolean> given = options.hasDecimalPoint();
    given.ifPresent(
        point ->
            fitting(untyped, isNumber(point))
                .forEach(column -> decide(column, number(point), null)));
    // Where semicolons part the fields, or in a whole number, a point may well part thousands.
    Predicate<String> mayGroupByPoints =
        column -> table.delimiter() == ';' || whole.contains(column);
    if (given.isEmpty()
        && columns.stream()
            .noneMatch(
                column ->
                    table.has(column, TextTable.Sign.NO_NUMBER)
                        || (table.has(column, TextTable.Sign.POINT)
                            && mayGroupByPoints.test(column)))) {
      return;
    }
    String both = isNumber(true) + " AND " + isNumber(false);
    Map<String, Evidence> all =
        gather(
            columns,
            isNumber(true) + " AND NOT " + isNumber(false),
            isNumber(false) + " AND NOT " + isNumber(true),
            both + " AND regexp_matches($v, '[.,]')",
            both + " AND contains($v, ',')",
            both + " AND contains($v, '.')");
    all.forEach(
        (column, own) -> {
          Optional<Boolean> point =
              given.or(() -> own.choiceAmong(all.values()).filter(each -> isSafe(each, own)));
          if (point.isEmpty()
              && (own.isMixed()
                  || own.flagged()
                  || (own.either()
                      && (mayGroupByPoints.test(column)
                          || all.values().stream().anyMatch(Evidence::onlySecond))))) {
            ask(
                column,
                "%s. After the file's name, write %s or %s"
                    .formatted(
                        own.isMixed()
                            ? "some numbers have a decimal point, and some a decimal comma"
                            : "in a number such as %s, the mark may part thousands or begin a fraction"
                                .formatted(own.flagged() ? "1,234" : "1.234"),
                        options.adding("decimal_separator=."),
                        options.adding("decimal_separator=,")));
          } else if (!point.orElse(true)
              || table.has(column, TextTable.Sign.NO_NUMBER)
              || (own.either() && mayGroupByPoints.test(column))) {
            decide(
                column,
                number(point.orElse(true)),
                given.isPresent() || point.isEmpty()
                    ? null
                    : point.get()
                        ? "its numbers have a decimal point, as in 1,234.5"
                        : "its numbers have a decimal comma, as in 1.234,5");
          }
        });
  }

  /**
   * One stray value must not make others a thousand times larger, so a mark that could begin a
   * fraction parts thousands only where the delimiter agrees: a point between semicolons, and a
   * comma elsewhere. A workbook has none, and its numbers say nothing of how its texts were typed.
   */
  private boolean isSafe(boolean point, Evidence own) {
    return point
        ? !own.flagged() || (table.delimiter() != ';' && table.delimiter() != TextLayout.CELLS)
        : own.marks() == 0 || table.delimiter() == ';';
  }

  private String groupMarks(boolean point) {
    return (SPACES
            + (point ? ',' : '.')
            + options.character("thousands").map(String::valueOf).orElse(""))
        .chars()
        .mapToObj("\\x{%x}"::formatted)
        .collect(joining("", "[", "]"));
  }

  private String isNumber(boolean point) {
    return "regexp_full_match(%s, '[+-]?([1-9]\\d{0,2}(%s\\d{3})+|\\d+|%s\\d+)(%3$s\\d*)?([eE][+-]?\\d+)?')"
        .formatted(BARE_NUMBER, groupMarks(point), point ? "\\." : ",");
  }

  private String number(boolean point) {
    return "CASE WHEN %s THEN replace(regexp_replace(%s, '%s', '', 'g'), ',', '.') ELSE $v END"
        .formatted(isNumber(point), BARE_NUMBER, groupMarks(point));
  }

  private void decideDates(List<String> columns, List<String> untyped) {
    List<String> open =
        new ArrayList<>(
            columns.stream()
                .filter(column -> table.has(column, TextTable.Sign.NO_ISO_DATE))
                .toList());
    Optional<String> formatted = byGivenFormats();
    if (formatted.isPresent()) {
      String fits = formatted.get() + " IS NOT NULL";
      Map<String, Evidence> fit = gather(columns, fits);
      for (String column :
          Stream.concat(
                  fitting(untyped, fits).stream(),
                  columns.stream().filter(each -> requireNonNull(fit.get(each)).onlyFirst()))
              .toList()) {
        decide(column, "coalesce(" + formatted.get() + ", $v)", null);
        open.remove(column);
      }
    }
    for (String column : fitting(open, "regexp_full_match($v, '\\d{5}([.,]\\d+)?')")) {
      ask(column, "it has a spreadsheet's counts of days. Format it as dates, and save it again");
      open.remove(column);
    }
    IntFunction<String> part =
        group ->
            "coalesce(TRY_CAST(regexp_extract($v, %s, %d) AS INTEGER), 0)"
                .formatted(DAY_AND_MONTH, group);
    String first = part.apply(1);
    String second = part.apply(2);
    Map<String, Evidence> all =
        gather(
            open,
            first + " > 12 AND " + second + " <= 12",
            second + " > 12 AND " + first + " <= 12",
            first + " <> " + second,
            "regexp_matches($v, '^ *\\d\\d?[-/.](\\d\\d?|[A-Za-z]{3})[-/.]\\d\\d(\\D|$)')",
            "regexp_matches($v, '^ *\\d\\d?/\\d')",
            "regexp_matches($v, '^ *\\d\\d?\\.\\d')",
            "regexp_matches($v, '^ *\\d\\d?-\\d')");
    all.forEach(
        (column, own) -> {
          Optional<Boolean> dayFirst =
              own.either() && Long.bitCount(own.marks()) > 1
                  ? Optional.empty()
                  : own.choiceAmong(
                      all.values().stream().filter(each -> each.marks() == own.marks()).toList());
          String remedy =
              formatted.isPresent()
                  ? ". The format that was given fits none of them"
                  : ". After the file's name, write its format, as in %s or %s"
                      .formatted(
                          options.adding("dateformat=%d/%m/%" + (own.flagged() ? 'y' : 'Y')),
                          options.adding("dateformat=%m/%d/%" + (own.flagged() ? 'y' : 'Y')));
          if (own.flagged()) {
            ask(column, "its years have two digits" + remedy);
          } else if (own.either() && (dayFirst.isEmpty() || formatted.isPresent())) {
            ask(
                column,
                (own.isMixed()
                        ? "some dates begin with the day, and some with the month"
                        : dayFirst.isPresent()
                            ? "its dates are not in ISO 8601"
                            : "a date such as 01/02/2025 may begin with the day or with the month")
                    + remedy);
          } else {
            decide(
                column,
                "regexp_replace($v, %s, '%s\\4')"
                    .formatted(
                        DAY_AND_MONTH, dayFirst.orElse(true) ? "\\3-\\2-\\1" : "\\3-\\1-\\2"),
                dayFirst
                    .map(
                        day ->
                            day
                                ? "its dates begin with the day, as in 31.12.2025"
                                : "its dates begin with the month, as in 12/31/2025")
                    .orElse(null));
          }
        });
  }

  /**
   * SQL for a value in ISO 8601, or for NULL if no format fits. A time may follow a date's format.
   */
  private Optional<String> byGivenFormats() {
    List<String> readings = new ArrayList<>();
    BinaryOperator<String> parsed =
        (value, format) -> {
          String time = "try_strptime(%s, %s)".formatted(value, ReaderCall.literal(format));
          // DuckDB's %Y would take 25 for the year 25.
          return "(CASE WHEN year(%s) >= 1000 OR contains(%s, strftime(%1$s, '%%Y')) THEN %1$s END)"
              .formatted(time, value);
        };
    options
        .get("timestampformat", "timestamp_format")
        .ifPresent(format -> readings.add(parsed.apply("$v", format) + "::VARCHAR"));
    options
        .get("dateformat", "date_format")
        .ifPresent(
            format -> {
              readings.add("replace(" + parsed.apply("$v", format) + "::VARCHAR, ' 00:00:00', '')");
              readings.add(
                  parsed.apply("split_part($v, ' ', 1)", format)
                      + "::DATE::VARCHAR || regexp_replace($v, '^[^ ]*', '')");
            });
    return readings.isEmpty()
        ? Optional.empty()
        : Optional.of("coalesce(" + String.join(", ", readings) + ")");
  }
}
