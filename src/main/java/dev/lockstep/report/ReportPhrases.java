package dev.lockstep.report;

import static dev.lockstep.report.TextRecords.count;
import static dev.lockstep.report.TextRecords.format;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.model.result.DiffReport;
import dev.lockstep.model.result.TableReport;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report's figures and findings in words. */
final class ReportPhrases {
  private static final MathContext SHOWN = new MathContext(6);

  private static final int MAX_LEFT_OUT = 4;

  private ReportPhrases() {}

  static String number(long count) {
    return format("%,d", count);
  }

  /** Only none is 0%, and only all is 100%. */
  static String share(long part, long whole) {
    if (part == 0 || part >= whole) {
      return part == 0 ? "0%" : "100%";
    }
    double percent = 100.0 * part / whole;
    return percent < 0.01
        ? "<0.01%"
        : percent > 99.99
            ? ">99.99%"
            : BigDecimal.valueOf(percent)
                    .setScale(2, RoundingMode.HALF_UP)
                    .stripTrailingZeros()
                    .toPlainString()
                + "%";
  }

  /** Whole digits are all kept, unless there are very many. */
  static String amount(String decimal, ColumnFigures.Unit unit) {
    BigDecimal exact = new BigDecimal(decimal);
    int whole = exact.precision() - exact.scale();
    BigDecimal shown =
        exact
            .round(whole > SHOWN.getPrecision() && whole < 19 ? new MathContext(whole) : SHOWN)
            .stripTrailingZeros();
    return (whole > -6 && whole < 19
            ? new DecimalFormat("#,##0.############", DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(shown)
            : shown.toString().toLowerCase(Locale.ROOT))
        + switch (unit) {
          case NUMBER -> "";
          case MICROSECONDS -> " µs";
          case DAYS -> " d";
          case METRES -> " m";
        };
  }

  /** The largest gap, the largest relative one and the mean. */
  static Stream<String> gaps(ColumnFigures.@Nullable Gaps gaps) {
    return gaps == null
        ? Stream.of("", "", "")
        : Stream.of(
            amount(gaps.max(), gaps.unit()),
            gaps.maxRelative() == null ? "" : amount(gaps.maxRelative(), ColumnFigures.Unit.NUMBER),
            amount(gaps.mean(), gaps.unit()));
  }

  /** Empty for none. */
  static String tolerance(ColumnFigures column) {
    return Stream.concat(
            Stream.ofNullable(column.tolerance()).map(absolute -> amount(absolute, column.unit())),
            Stream.ofNullable(column.relativeTolerance())
                .map(relative -> amount(relative, ColumnFigures.Unit.NUMBER) + " relative"))
        .collect(joining(" or "));
  }

  static String verdict(DiffReport report) {
    long differing = report.total(TableReport.Rows::differing);
    long all = report.total(TableReport.Rows::all);
    long tolerated = report.total(TableReport.Rows::tolerated);
    long lacking = report.tables().stream().mapToLong(table -> table.lacking().size()).sum();
    boolean complete = report.tables().stream().allMatch(TableReport::complete);
    return Stream.of(
            differing == 0
                ? format("No difference in %s.", count(all, "row"))
                : !complete
                    ? format(
                        "At least %s %s.",
                        count(differing, "row"), differing == 1 ? "differs" : "differ")
                    : format(
                        "%,d of %s %s (%s).",
                        differing,
                        count(all, "row"),
                        differing == 1 ? "differs" : "differ",
                        share(differing, all)),
            tolerated == 0
                ? ""
                : format("Equal only within tolerance: %s.", count(tolerated, "row")),
            lacking == 0 ? "" : format("The target lacks %s.", count(lacking, "column")),
            report.oneSided().isEmpty()
                ? ""
                : format("On one side only: %s.", count(report.oneSided().size(), "table")),
            report.notCompared().isEmpty() ? "" : "Not everything was compared.")
        .filter(sentence -> !sentence.isEmpty())
        .collect(joining(" "));
  }

  /** When the verdict was reached, and what it does not cover. */
  static String scope(DiffReport report) {
    List<String> leftOut =
        report.tables().stream().flatMap(table -> table.leftOut().stream()).distinct().toList();
    return "Compared at "
        + report.made()
        + (leftOut.isEmpty()
            ? "."
            : leftOut.stream()
                .limit(MAX_LEFT_OUT)
                .collect(
                    joining(
                        "; ",
                        ", leaving out ",
                        leftOut.size() > MAX_LEFT_OUT ? "; and more." : ".")));
  }

  static String repeats(TableReport table, TableReport.Repeats repeats) {
    return format(
        "Duplicate keys: (%s) is not unique in the %s, where %s share %s%s. Equal rows are paired"
            + " first, and surplus ones count as missing or extra.",
        String.join(", ", table.key()),
        repeats.side(),
        count(repeats.rows(), "row"),
        count(repeats.keys(), "key"),
        repeats.example() == null ? "" : ", such as " + repeats.example());
  }

  static String cause(TableReport.Cause cause) {
    TableReport.Example example = cause.example();
    TableReport.Values values = example.values();
    String fitting = format("%,d of %,d", cause.rows(), cause.of());
    String share = share(cause.rows(), cause.of());
    return cause.column() == null
        ? format(
            "%s missing rows (%s) %s, from %s to %s",
            fitting, share, pattern(cause), example.key(), example.lastKey())
        : format(
            "%s: %s, in %s differences (%s), as at %s%s",
            cause.column(),
            pattern(cause),
            fitting,
            share,
            example.key(),
            values == null
                ? ""
                : ": "
                    + TextRecords.value(values.source())
                    + " -> "
                    + TextRecords.value(values.target()));
  }

  private static String pattern(TableReport.Cause cause) {
    int amount = cause.amount();
    return switch (cause.pattern()) {
      case NULL_TO_EMPTY -> "NULL was turned to empty";
      case EMPTY_TO_NULL -> "empty was turned to NULL";
      case HOURS_OFF ->
          format(
              "the target is %s %s",
              count(Math.abs(amount), "hour"), amount > 0 ? "ahead" : "behind");
      case PADDING -> "the padding differs";
      case CASE -> "the case differs";
      case WRONG_CHARSET -> "text was decoded in the wrong charset (UTF-8 as Latin-1)";
      case CHARACTERS_LOST -> "characters that a charset lacks were replaced";
      case CUT -> "values were cut at a length of " + amount;
      case SINGLE_PRECISION -> "numbers passed through single precision";
      case DIGITS_LOST ->
          amount == 0
              ? "all fractional digits were lost"
              : "fractional digits were lost, leaving " + amount;
      case MULTIPLIED -> format("the target is %,d times the source", amount);
      case DIVIDED -> format("the target is the source divided by %,d", amount);
      case MISSING_RUN -> "form one run of keys";
    };
  }
}
