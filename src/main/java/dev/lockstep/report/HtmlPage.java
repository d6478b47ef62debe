package dev.lockstep.report;

import static dev.lockstep.report.TextRecords.format;

import com.github.mustachejava.DefaultMustacheFactory;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.TableReport;
import java.io.StringWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** A report as one page, which has no script and loads nothing. The template escapes every text. */
final class HtmlPage {
  private static final String TEMPLATE = "dev/lockstep/report/page.html";

  /** Of a chart's length: the least that a part takes, so that one row in a million is seen. */
  private static final double MIN_PERCENT = 1.5;

  private static final int MAX_BARS = 30;

  record Cell(String text, boolean numeric) {}

  record Line(boolean marked, List<Cell> cells) {}

  record Table(List<ReportBlock.Grid.Head> heads, List<Line> rows) {}

  /** One kind of difference in a bar. The figures are percentages of the chart. */
  record Segment(String kind, double start, double length) {}

  record Bar(int index, String label, String figures, List<Segment> segments) {}

  record Steps(int count, String from, String to, String highest, List<Bar> bars) {}

  record Card(String kind, String key, Table values) {}

  private HtmlPage() {}

  static String write(DiffSummary.Outcome outcome, List<ReportBlock> blocks) {
    return write(outcome, EnumSpelling.of(outcome), blocks);
  }

  static String write(DiffSummary.Outcome outcome, String name, List<ReportBlock> blocks) {
    DefaultMustacheFactory templates =
        new DefaultMustacheFactory() {
          @Override
          public void encode(String text, Writer page) {
            super.encode(TextRecords.printable(text), page);
          }
        };
    return templates
        .compile(TEMPLATE)
        .execute(
            new StringWriter(),
            Map.of(
                "outcome",
                EnumSpelling.of(outcome),
                "name",
                name,
                "blocks",
                blocks.stream().map(HtmlPage::section).toList()))
        .toString();
  }

  /** The name of the template's section for a block, and what that section shows. */
  private static Map<String, Object> section(ReportBlock block) {
    if (block instanceof ReportBlock.Grid grid) {
      return Map.of("grid", table(grid));
    }
    if (block instanceof ReportBlock.KeyChart chart) {
      return Map.of("steps", steps(chart));
    }
    if (block instanceof ReportBlock.BucketChart chart) {
      return Map.of("buckets", Map.of("bars", bars(chart.breakdown())));
    }
    if (block instanceof ReportBlock.Samples samples) {
      return Map.of(
          "samples", Map.of("cards", samples.rows().stream().map(HtmlPage::card).toList()));
    }
    return Map.of(block.getClass().getSimpleName().toLowerCase(Locale.ROOT), block);
  }

  private static Table table(ReportBlock.Grid grid) {
    return new Table(
        grid.heads(),
        grid.lines().stream()
            .map(
                line ->
                    new Line(
                        line.marked(),
                        IntStream.range(0, grid.heads().size())
                            .mapToObj(
                                i -> new Cell(line.cells().get(i), grid.heads().get(i).numeric()))
                            .toList()))
            .toList());
  }

  private static Card card(TableReport.Sample row) {
    return new Card(
        EnumSpelling.of(row.kind()),
        row.key(),
        table(
            ReportBlock.Grid.of(
                List.of("Column", "Source", "Target"),
                0,
                0,
                row.cells().stream()
                    .map(
                        cell ->
                            new ReportBlock.Grid.Line(
                                cell.differs(), ReportBlock.Samples.sideBySide(row, cell))))));
  }

  private static Steps steps(ReportBlock.KeyChart chart) {
    List<TableReport.Step> steps = chart.spread().steps();
    long highest = chart.highest();
    return new Steps(
        steps.size(),
        chart.spread().from(),
        chart.spread().to(),
        TextRecords.count(highest, "row"),
        IntStream.range(0, steps.size()).mapToObj(i -> bar(i, "", steps.get(i), highest)).toList());
  }

  private static List<Bar> bars(TableReport.Breakdown breakdown) {
    long longest = breakdown.buckets().get(0).rows().differing();
    return breakdown.buckets().stream()
        .limit(MAX_BARS)
        .map(
            bucket ->
                bar(
                    0,
                    TextRecords.value(bucket.value()),
                    new TableReport.Step(
                        bucket.rows().changed(), bucket.rows().missing(), bucket.rows().extra()),
                    longest))
        .toList();
  }

  private static Bar bar(int index, String label, TableReport.Step counts, long longest) {
    List<Segment> segments = new ArrayList<>();
    List<String> figures = new ArrayList<>();
    double start = 0;
    for (Map.Entry<String, Long> part :
        List.of(
            Map.entry("changed", counts.changed()),
            Map.entry("missing", counts.missing()),
            Map.entry("extra", counts.extra()))) {
      if (part.getValue() > 0) {
        double length =
            Math.max(
                MIN_PERCENT,
                Math.round((100 - 2 * MIN_PERCENT) * 4 * part.getValue() / longest) / 4.0);
        segments.add(new Segment(part.getKey(), start, length));
        figures.add(format("%,d %s", part.getValue(), part.getKey()));
        start += length;
      }
    }
    return new Bar(
        index, label, figures.isEmpty() ? "no difference" : String.join(", ", figures), segments);
  }
}
