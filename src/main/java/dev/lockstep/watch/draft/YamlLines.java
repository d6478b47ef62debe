package dev.lockstep.watch.draft;

import static java.util.stream.Collectors.joining;

import dev.lockstep.report.TextRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The lines of a config file, in which a name from a database stays text. */
final class YamlLines {
  final List<String> lines = new ArrayList<>();

  void add(String line) {
    lines.add(line);
  }

  void comment(String indent, String text) {
    lines.add(indent + "# " + TextRecords.printable(text));
  }

  /** Quotes it unless it is plain, and keeps what looks like a variable from being expanded. */
  static String text(String value) {
    return value.matches("[A-Za-z_]([\\w.*/@:-]*[\\w*/])?") && !value.equalsIgnoreCase("null")
        ? value
        : quoted(literal(value));
  }

  static String literal(String value) {
    return value.replaceAll("\\$\\{\\w+}", "\\$$0");
  }

  static String quoted(String value) {
    return Pattern.compile("[\"\\\\]|(?! )[\\p{Cc}\\p{Z}\\uFEFF\\uFFFE\\uFFFF]")
        .matcher(value)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group().matches("[\"\\\\]")
                        ? "\\" + found.group()
                        : "\\u%04x".formatted((int) found.group().charAt(0))))
        .transform(escaped -> '"' + escaped + '"');
  }

  static String list(List<String> values) {
    return values.stream().map(YamlLines::text).collect(joining(", ", "[", "]"));
  }
}
