package dev.lockstep.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import dev.lockstep.model.ByteSizes;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.LoadSummary;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.OverdueKeys;
import dev.lockstep.model.result.RangeReport;
import dev.lockstep.model.result.RowTrace;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.WatchStatus;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Records for people to read. The wording may change; scripts use JSON. */
public final class TextRecords {
  private static final int MAX_SHOWN = 60;
  private static final int MAX_TABLES = 10;
  private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\p{N}_.:+@/\\\\-]+");
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\x{fffe}\\x{ffff}]");

  private TextRecords() {}

  public static String write(OutputRecord event) {
    List<String> lines = new ArrayList<>();
    if (event instanceof Finding finding) {
      lines.add(finding(finding));
    } else if (event instanceof DiffSummary summary) {
      summary(summary, lines);
    } else if (event instanceof WatchStatus status) {
      status(status, lines);
    } else if (event instanceof SchemaDifference difference) {
      lines.add(ChecklistText.line(difference));
    } else if (event instanceof Checklist checklist) {
      lines.addAll(ChecklistText.lines(checklist));
    } else if (event instanceof LoadSummary load) {
      lines.add(
          format(
              "%s: %s in %s%s%s",
              load.table(),
              count(load.rows(), "row"),
              load.into(),
              load.mark() == null ? "" : ", up to " + key(load.mark()),
              load.unfinished() == 0
                  ? ""
                  : "; " + count(load.unfinished(), "range") + " not finished"));
    } else if (event instanceof RangeReport range) {
      lines.add(range(range));
    } else if (event instanceof RowTrace trace) {
      trace(trace, lines);
    } else if (event instanceof OutputRecord.Lagging lagging) {
      lines.add(format("lagging   replication is %d s behind", lagging.seconds()));
    } else if (event instanceof OutputRecord.Overflow overflow) {
      lines.add(
          format(
              "overflow  %s has %,d findings, the most that are listed, and %,d more rows differ",
              overflow.table(), overflow.open(), overflow.unlisted()));
    }
    return lines.stream().map(TextRecords::printable).collect(joining("\n"));
  }

  /** The text with control characters spelt out, so that data cannot drive a terminal. */
  public static String printable(String text) {
    if (StringUtils.isAsciiPrintable(text)) {
      return text;
    }
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    switch (found.group()) {
                      case "\n" -> "\\n";
                      case "\t" -> "\\t";
                      default -> format("\\u%04x", found.group().codePointAt(0));
                    }));
  }

  private static String finding(Finding finding) {
    boolean resolved = finding.state() == Finding.State.RESOLVED;
    String key = key(finding.key());
    String columns =
        finding.columns().entrySet().stream()
            .map(column -> column(finding, column.getKey(), column.getValue()))
            .collect(joining(", "));
    String lead =
        finding.kind() != Finding.Type.SCHEMA || resolved
            ? ""
            : finding.onlyIn() == null
                ? "the target lacks "
                : "the table is only in the " + finding.onlyIn();
    return Stream.of(
            format("%-8s", resolved ? "resolved" : EnumSpelling.of(finding.kind())),
            finding.table(),
            key,
            finding.shards().isEmpty() ? "" : "in " + String.join(" and ", finding.shards()),
            lead + columns)
        .filter(part -> !part.isEmpty())
        .collect(joining("  "));
  }

  private static String key(Map<String, @Nullable String> key) {
    return key.entrySet().stream()
        .map(part -> part.getKey() + "=" + value(part.getValue(), 0))
        .collect(joining(" "));
  }

  private static void trace(RowTrace trace, List<String> lines) {
    lines.add(trace.table() + "  " + key(trace.key()));
    lines.add("source    " + row(trace.source()));
    for (RowTrace.TopicRecord record : trace.records()) {
      lines.add(
          format(
              "topic     %s  (%s at %s, %s-%d offset %d%s)",
              row(record.row()),
              record.operation(),
              record.at(),
              record.topic(),
              record.partition(),
              record.offset(),
              record.consumed() ? "" : ", not consumed yet"));
    }
    if (trace.records().isEmpty()) {
      lines.add("topic     no record");
    }
    lines.add("target    " + row(trace.target()));
    lines.add(trace.explanation());
  }

  private static String row(@Nullable Map<String, @Nullable String> row) {
    return row == null
        ? "no such row"
        : row.isEmpty()
            ? "the row"
            : row.entrySet().stream()
                .map(column -> column.getKey() + ": " + value(column.getValue(), 0))
                .collect(joining(", "));
  }

  private static String range(RangeReport range) {
    RangeReport.Gap gap = range.gap();
    return format(
        "%-9s  %s  %sup to %s%s",
        EnumSpelling.of(range.state()),
        range.table(),
        range.lower() == null ? "" : "after " + key(range.lower()) + ", ",
        key(range.upper()),
        (gap != null
                ? format(
                    "  %,d source rows, %,d target rows; %,d missing, %,d extra, %,d changed",
                    range.rows(), gap.targetRows(), gap.missing(), gap.extra(), gap.changed())
                : range.state() == RangeReport.State.LOADED
                    ? "  " + count(range.rows(), "row")
                    : "")
            + (range.error() == null ? "" : "  " + range.error()));
  }

  private static String column(Finding finding, String name, Finding.Values values) {
    if (finding.withheld()) {
      return name;
    }
    return switch (finding.kind()) {
      case MISSING -> name + ": " + value(values.source(), 0);
      case EXTRA -> name + ": " + value(values.target(), 0);
      case SCHEMA -> name + " (" + values.source() + ")";
      case CHANGED, DUPLICATE -> {
        // Long values are shown from just before they part.
        int parting =
            Arrays.mismatch(
                String.valueOf(values.source()).toCharArray(),
                String.valueOf(values.target()).toCharArray());
        int from = parting < MAX_SHOWN ? 0 : parting - MAX_SHOWN / 3;
        yield name + ": " + value(values.source(), from) + " -> " + value(values.target(), from);
      }
    };
  }

  private static String value(@Nullable String value, int from) {
    if (value == null || (from == 0 && value.length() <= MAX_SHOWN)) {
      return value(value);
    }
    int to = Math.min(value.length(), from + MAX_SHOWN);
    return (from > 0 ? "..." : "")
        + quoted(value.substring(from, to))
        + (to < value.length() ? "..." : "");
  }

  /** A value, in quotes unless nothing about it could be mistaken. */
  static String value(@Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    return PLAIN.matcher(value).matches() && !value.equals("NULL") ? value : quoted(value);
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private static void summary(DiffSummary summary, List<String> lines) {
    for (DiffSummary.Table table : summary.tables()) {
      lines.add(
          format(
              "%s: %s; %,d missing, %,d extra, %,d changed%s (%s fingerprint)",
              table.table(),
              summary.isComplete(table)
                  ? format(
                      "%,d source rows, %,d target rows", table.sourceRows(), table.targetRows())
                  : "compared in part",
              table.missing(),
              table.extra(),
              table.changed(),
              table.duplicate() == 0 ? "" : format(", %,d duplicate", table.duplicate()),
              EnumSpelling.of(table.fingerprint())));
    }
    summary.parts().forEach(part -> lines.add("read " + part(part)));
    summary.notCompared().forEach(what -> lines.add("not compared: " + what));
    if (summary.bytesBilled() != null) {
      lines.add("billed: " + ByteSizes.print(summary.bytesBilled()));
    }
    lines.add(EnumSpelling.of(summary.verdict()));
  }

  static String part(DiffSummary.Part part) {
    return format(
        "from %s to %s: %s", part.from(), part.to(), count(part.sourceRows(), "source row"));
  }

  private static void status(WatchStatus status, List<String> lines) {
    Instant asOf = status.asOf();
    lines.add(
        format(
            "%-8s  %s",
            EnumSpelling.of(status.verdict()),
            switch (status.verdict()) {
              case IN_SYNC ->
                  format(
                      "%s as of %s",
                      count((long) status.tables().size() + status.omitted().tables(), "table"),
                      requireNonNull(asOf).truncatedTo(ChronoUnit.SECONDS));
              case DRIFTED ->
                  count(status.total(TableStatus::open) + status.omitted().open(), "open finding");
              case UNKNOWN -> Objects.toString(status.reason(), "");
            }));
    List<TableStatus> notable =
        status.tables().stream()
            .filter(
                table ->
                    table.open() > 0
                        || (table.reason() != null && !table.reason().equals(status.reason())))
            .toList();
    for (TableStatus table : notable.subList(0, Math.min(notable.size(), MAX_TABLES))) {
      String more =
          table.unlisted() > 0 ? format(", and %,d more rows differ", table.unlisted()) : "";
      lines.add(
          format(
              "          %s: %s",
              table.table(),
              table.open() > 0
                  ? count(table.open(), "open finding") + more
                  : String.valueOf(table.reason())));
    }
    if (notable.size() > MAX_TABLES) {
      lines.add(
          "          and "
              + (status.omitted().tables() > 0 ? "at least " : "")
              + count(notable.size() - MAX_TABLES, "more table"));
    }
    lines.addAll(overdue(status));
  }

  /** Lines that list the keys which each table is waiting for. */
  public static List<String> overdue(WatchStatus status) {
    List<String> lines = new ArrayList<>();
    status.tables().stream()
        .filter(table -> table.gauges().overdue().count() > 0)
        .limit(MAX_TABLES)
        .forEach(
            table -> {
              OverdueKeys overdue = table.gauges().overdue();
              overdue
                  .oldest()
                  .forEach(
                      entry ->
                          lines.add(
                              format(
                                  "overdue   %s  %s  for %,d s",
                                  table.table(), key(entry.key()), entry.seconds())));
              if (overdue.count() > overdue.oldest().size()) {
                lines.add(
                    format(
                        "overdue   %s  and %s",
                        table.table(),
                        count(overdue.count() - overdue.oldest().size(), "more key")));
              }
            });
    return lines;
  }

  static String count(long number, String noun) {
    return format("%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  @FormatMethod
  static String format(String format, @Nullable Object... arguments) {
    return String.format(Locale.ROOT, format, arguments);
  }
}
