package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** What the user has said of a file of text. */
record TextOptions(Endpoint file, Map<String, String> given) {
  /** Any other goes to DuckDB's reader. */
  private static final Set<String> OWN =
      Set.of(
          "dialect",
          "encoding",
          "delim",
          "sep",
          "delimiter",
          "quote",
          "escape",
          "nullstr",
          "header",
          "skip",
          "names",
          "column_names",
          "sheet",
          "comment",
          "compression",
          "decimal_separator",
          "thousands",
          "dateformat",
          "date_format",
          "timestampformat",
          "timestamp_format",
          "allow_quoted_nulls",
          ReaderCall.UNION);

  Optional<String> get(String... names) {
    return Stream.of(names).flatMap(name -> Stream.ofNullable(given.get(name))).findFirst();
  }

  Optional<Boolean> flag(String name) {
    return get(name)
        .map(
            value ->
                switch (value.toLowerCase(Locale.ROOT)) {
                  case "true", "1", "yes" -> true;
                  case "false", "0", "no" -> false;
                  default -> throw invalid(name, "true or false");
                });
  }

  Optional<Character> character(String... names) {
    return get(names)
        .filter(value -> !value.isEmpty())
        .map(value -> value.matches("\\\\t|tab") ? "\t" : value)
        .map(
            value -> {
              if (value.length() > 1) {
                throw invalid(names[0], "one character");
              }
              return value.charAt(0);
            });
  }

  Optional<Character> delimiter() {
    return character("delim", "sep", "delimiter");
  }

  /** Empty if the user has named neither mark of a number. */
  Optional<Boolean> hasDecimalPoint() {
    Optional<Character> mark = character("decimal_separator");
    if (mark.filter(named -> named != '.' && named != ',').isPresent()) {
      throw invalid("decimal_separator", "a point or a comma");
    }
    return mark.map(each -> each == '.').or(() -> character("thousands").map(each -> each != '.'));
  }

  Optional<Integer> skip() {
    return get("skip")
        .map(
            value -> {
              if (!value.matches("\\d{1,9}")) {
                throw invalid("skip", "a number of lines");
              }
              return Integer.parseInt(value);
            });
  }

  List<String> names() {
    return get("names", "column_names").stream()
        .flatMap(list -> Stream.of(StringUtils.strip(list, "[]").split(",", -1)))
        .map(name -> StringUtils.strip(name, " '\""))
        .toList();
  }

  TextDialect dialect() {
    return get("dialect")
        .map(
            name ->
                Stream.of(TextDialect.values())
                    .filter(each -> each.name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(
                        () ->
                            invalid(
                                "dialect",
                                "one of "
                                    + Stream.of(TextDialect.values())
                                        .map(each -> each.name().toLowerCase(Locale.ROOT))
                                        .collect(joining(", ")))))
        .orElse(
            "\\".equals(given.get("escape")) && "\\N".equals(given.get("nullstr"))
                ? TextDialect.OUTFILE
                : TextDialect.CSV);
  }

  /** Whether the user has left it open how NULL is written. */
  boolean leavesNullOpen() {
    return get("dialect", "nullstr").isEmpty();
  }

  String nullWord() {
    return get("nullstr").orElse(dialect().nullWord);
  }

  Charset charset() {
    String name =
        get("encoding")
            .orElse("utf-8")
            .toLowerCase(Locale.ROOT)
            .replace("latin-", "latin")
            .replace("-sig", "");
    try {
      // Java would take a file that has no byte-order mark for big-endian, which next to none is.
      return Charset.forName(name.matches("utf-?16") ? "x-UTF-16LE-BOM" : name);
    } catch (IllegalArgumentException unknown) {
      throw invalid("encoding", "a name such as utf-8, cp1252, latin-1, utf-16 or shift_jis");
    }
  }

  /** Whether DuckDB has been told what to do with a line of the wrong length. */
  boolean allowsRaggedLines() {
    return flag("null_padding").orElse(false)
        || flag("ignore_errors").orElse(false)
        || !flag("strict_mode").orElse(true);
  }

  Map<String, String> forDuckDb() {
    Map<String, String> rest = new TreeMap<>(given);
    rest.keySet().removeAll(OWN);
    return rest;
  }

  /** What to write after the file's name, to give it one more option. */
  String adding(String option) {
    return (file.options().isEmpty() ? "?" : "&") + option;
  }

  LockstepException invalid(String name, String expected) {
    return new LockstepException("%s: %s must be %s".formatted(file.database(), name, expected));
  }
}
