package dev.lockstep.report;

import static dev.lockstep.report.TextRecords.printable;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A report for a terminal. */
final class TextPage {
  private TextPage() {}

  static String write(List<ReportBlock> blocks) {
    return blocks.stream()
        .flatMap(TextPage::lines)
        .map(line -> printable(line) + "\n")
        .collect(joining());
  }

  private static Stream<String> lines(ReportBlock block) {
    if (block instanceof ReportBlock.Verdict verdict) {
      return Stream.of(verdict.word() + ": " + verdict.sentence());
    }
    if (block instanceof ReportBlock.Title title) {
      return Stream.of("", title.text(), "=".repeat(width(title.text())));
    }
    if (block instanceof ReportBlock.Heading heading) {
      return Stream.of("", heading.text());
    }
    if (block instanceof ReportBlock.Warning warning) {
      return Stream.of("WARNING: " + warning.text());
    }
    if (block instanceof ReportBlock.Items items) {
      return items.lines().stream().map(line -> "  " + line);
    }
    if (block instanceof ReportBlock.KeyChart chart) {
      return Stream.of("  " + chart.line());
    }
    if (block instanceof ReportBlock.Samples samples) {
      return lines(samples.brief());
    }
    return block instanceof ReportBlock.Grid grid ? aligned(grid) : Stream.empty();
  }

  private static Stream<String> aligned(ReportBlock.Grid grid) {
    List<List<String>> rows =
        Stream.concat(
                Stream.of(grid.heads().stream().map(ReportBlock.Grid.Head::text).toList()),
                grid.lines().stream().map(ReportBlock.Grid.Line::cells))
            .toList();
    int[] widths =
        IntStream.range(0, grid.heads().size())
            .map(i -> rows.stream().mapToInt(row -> width(row.get(i))).max().orElse(0))
            .toArray();
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(
                        i -> {
                          String padding = " ".repeat(widths[i] - width(row.get(i)));
                          return grid.heads().get(i).numeric()
                              ? padding + row.get(i)
                              : row.get(i) + padding;
                        })
                    .collect(joining("  ", "  ", ""))
                    .stripTrailing());
  }

  private static int width(String text) {
    return (int) printable(text).codePoints().count();
  }
}
