package dev.lockstep.report;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A report for a pull request, in GitHub's Markdown. */
final class MarkdownPage {
  private static final Pattern MARKUP =
      Pattern.compile("[\\\\`*_\\[\\]<>&|~$!#]|^[-+=]|(?<=^\\d{1,9})[.)](?= |$)");

  /** The places at which a text would become a link, a mention or an emoji, escaped or not. */
  private static final Pattern LINKING =
      Pattern.compile("(?<=[@#:])(?=[\\p{L}/\\\\])|(?<=[@#])(?=\\d)|(?<=(?i:www))(?=\\.)");

  private MarkdownPage() {}

  static String write(List<ReportBlock> blocks) {
    return blocks.stream()
        .map(MarkdownPage::paragraph)
        .filter(text -> !text.isEmpty())
        .collect(joining("\n\n", "", "\n"));
  }

  private static String paragraph(ReportBlock block) {
    if (block instanceof ReportBlock.Verdict verdict) {
      return "## Lockstep: " + verdict.word() + "\n\n" + text(verdict.sentence());
    }
    if (block instanceof ReportBlock.Title title) {
      return "### " + text(title.text());
    }
    if (block instanceof ReportBlock.Heading heading) {
      return "#### " + text(heading.text());
    }
    if (block instanceof ReportBlock.Warning warning) {
      return "> **Warning:** " + text(warning.text());
    }
    if (block instanceof ReportBlock.Items items) {
      return items.lines().stream().map(line -> "- " + text(line)).collect(joining("\n"));
    }
    if (block instanceof ReportBlock.KeyChart chart) {
      return text(chart.line());
    }
    if (block instanceof ReportBlock.Samples samples) {
      return table(samples.brief());
    }
    return block instanceof ReportBlock.Grid grid ? table(grid) : "";
  }

  private static String table(ReportBlock.Grid grid) {
    return Stream.concat(
            Stream.of(
                grid.heads().stream().map(head -> text(head.text())),
                grid.heads().stream().map(head -> head.numeric() ? "--:" : "---")),
            grid.lines().stream().map(line -> line.cells().stream().map(MarkdownPage::text)))
        .map(cells -> cells.collect(joining(" | ", "| ", " |")))
        .collect(joining("\n"));
  }

  /** A renderer would fold a run of spaces, and read one at the start of a line as code. */
  private static String text(String text) {
    String escaped = MARKUP.matcher(TextRecords.printable(text)).replaceAll("\\\\$0");
    return LINKING.matcher(escaped).replaceAll("<!-- -->").replaceAll("(?<=^| ) ", "&nbsp;");
  }
}
