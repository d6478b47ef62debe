package dev.lockstep.report;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableReport;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A piece of a report, in words that every layout shares. Its texts are not yet escaped. */
sealed interface ReportBlock {
  /** It is {@code partial} if the user chose to leave rows or columns out. */
  record Verdict(String word, String sentence, boolean partial) implements ReportBlock {}

  /** Begins the part about one pair of tables. */
  record Title(String text) implements ReportBlock {}

  record Heading(String text) implements ReportBlock {}

  record Warning(String text) implements ReportBlock {}

  record Items(List<String> lines) implements ReportBlock {}

  record Grid(List<Head> heads, List<Line> lines) implements ReportBlock {
    record Head(String text, boolean numeric) {}

    /** One that is {@code marked} shows a difference. */
    record Line(boolean marked, List<String> cells) {}

    /** The columns from one index up to another hold figures. */
    static Grid of(List<String> names, int figuresFrom, int figuresTo, Stream<Line> lines) {
      return new Grid(
          IntStream.range(0, names.size())
              .mapToObj(i -> new Head(names.get(i), i >= figuresFrom && i < figuresTo))
              .toList(),
          lines.toList());
    }

    /** Without the columns in which every cell is empty. */
    Grid trimmed() {
      List<Integer> kept =
          IntStream.range(0, heads.size())
              .filter(i -> lines.stream().anyMatch(line -> !line.cells().get(i).isEmpty()))
              .boxed()
              .toList();
      return new Grid(
          kept.stream().map(heads::get).toList(),
          lines.stream()
              .map(line -> new Line(line.marked(), kept.stream().map(line.cells()::get).toList()))
              .toList());
    }
  }

  record KeyChart(TableReport.Spread spread) implements ReportBlock {
    private static final String LEVELS = "▁▂▃▄▅▆▇█";

    long highest() {
      return spread.steps().stream().mapToLong(KeyChart::height).max().orElse(0);
    }

    static long height(TableReport.Step step) {
      return step.changed() + step.missing() + step.extra();
    }

    /** The chart in one line of characters. */
    String line() {
      long highest = highest();
      return spread.steps().stream()
          .map(
              step ->
                  height(step) == 0
                      ? "·"
                      : String.valueOf(
                          LEVELS.charAt((int) ((height(step) * LEVELS.length() - 1) / highest))))
          .collect(joining("", spread.from() + " ", " " + spread.to()));
    }
  }

  /** Only a layout that can draw shows it, as a grid has the same figures. */
  record BucketChart(TableReport.Breakdown breakdown) implements ReportBlock {}

  record Samples(List<TableReport.Sample> rows) implements ReportBlock {
    /** A line for each value that differs, and for each row that is on one side only. */
    Grid brief() {
      return Grid.of(
              List.of("Row", "Key", "Column", "Source", "Target"),
              0,
              0,
              rows.stream().flatMap(Samples::lines))
          .trimmed();
    }

    private static Stream<Grid.Line> lines(TableReport.Sample row) {
      List<List<String>> shown =
          row.cells().stream()
              .filter(cell -> cell.differs() || row.key().isEmpty())
              .map(cell -> sideBySide(row, cell))
              .toList();
      return (shown.isEmpty() ? List.of(List.of("", "", "")) : shown)
          .stream()
              .map(
                  cells ->
                      new Grid.Line(
                          false,
                          Stream.concat(
                                  Stream.of(EnumSpelling.of(row.kind()), row.key()), cells.stream())
                              .toList()));
    }

    /** The column's name, the source's value and the target's. */
    static List<String> sideBySide(TableReport.Sample row, TableReport.Cell cell) {
      TableReport.Values values = cell.values();
      return List.of(
          cell.column(),
          values == null || row.kind() == Finding.Type.EXTRA
              ? ""
              : TextRecords.value(values.source()),
          values == null || row.kind() == Finding.Type.MISSING
              ? ""
              : TextRecords.value(values.target()));
    }
  }
}
