package dev.lockstep.report;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.result.Verdict;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** A cut-over's checklist as one page, to be kept as its record. */
public final class SignOffPage {
  private SignOffPage() {}

  /** {@code facts} say what was compared, each under its label. */
  public static String write(Checklist checklist, Map<String, String> facts) {
    List<ReportBlock> blocks = new ArrayList<>();
    blocks.add(
        new ReportBlock.Verdict(
            StringUtils.capitalize(ChecklistText.conclusion(checklist)),
            "Asked at " + checklist.at().truncatedTo(ChronoUnit.SECONDS) + ".",
            false));
    List<String> lines = new ArrayList<>();
    facts.forEach((label, fact) -> lines.add(label + ": " + fact));
    checklist
        .positions()
        .forEach(
            (side, position) ->
                lines.add(
                    (side == Side.SOURCE
                            ? "The source's position when it was asked: "
                            : "The target's position when the rows' verdict came: ")
                        + position));
    blocks.add(new ReportBlock.Items(lines));
    List<ChecklistText.Item> items = ChecklistText.items(checklist);
    blocks.add(
        grid(
            List.of("Check", "Result", ""),
            items,
            item -> !item.mark().equals("ok"),
            item -> List.of(item.subject(), item.mark(), item.summary())));

    blocks.add(new ReportBlock.Title("Rows"));
    blocks.add(
        ReportBlock.Grid.of(
            List.of(
                "Table", "Verdict", "As of", "Evidence", "Rows at the last sweep", "Open findings"),
            4,
            6,
            checklist.rows().tables().stream()
                .map(
                    table ->
                        new ReportBlock.Grid.Line(
                            table.verdict() != Verdict.IN_SYNC,
                            List.of(
                                table.table(),
                                EnumSpelling.of(table.verdict())
                                    + (table.reason() == null ? "" : ": " + table.reason()),
                                Objects.toString(table.asOf(), ""),
                                table.evidence() == null ? "" : EnumSpelling.of(table.evidence()),
                                TextRecords.format("%,d", table.sweptRows()),
                                TextRecords.format("%,d", table.open()))))));
    section(
        blocks,
        "Sequences",
        checklist.sequences(),
        grid(
            List.of("Sequence", "Feeds", "Next value", "Standing"),
            checklist.sequences().items(),
            each -> each.problem() != null,
            each ->
                List.of(
                    each.sequence(),
                    String.join(", ", each.columns()),
                    Objects.toString(each.next(), ""),
                    requireNonNullElse(each.problem(), "ahead"))));
    section(
        blocks,
        "Schema",
        checklist.schema(),
        grid(
            List.of("Impact", "Difference", "Source", "Target"),
            checklist.schema().items(),
            each -> each.impact() == SchemaDifference.Impact.HARMFUL,
            each ->
                List.of(
                    ChecklistText.words(each.impact()),
                    each.name(),
                    requireNonNullElse(each.source(), "none"),
                    requireNonNullElse(each.target(), "none"))));
    section(
        blocks,
        "Tables that are not watched",
        checklist.unwatched(),
        new ReportBlock.Items(checklist.unwatched().items()));
    return HtmlPage.write(
        switch (checklist.result()) {
          case READY -> DiffSummary.Outcome.EQUAL;
          case NOT_READY -> DiffSummary.Outcome.DIFFERENT;
          case UNKNOWN -> DiffSummary.Outcome.INCOMPLETE;
        },
        ChecklistText.conclusion(checklist),
        blocks);
  }

  private static void section(
      List<ReportBlock> blocks, String title, Checklist.Part<?> part, ReportBlock content) {
    blocks.add(new ReportBlock.Title(title));
    Stream.concat(part.problems().stream(), part.notes().stream())
        .map(ReportBlock.Warning::new)
        .forEach(blocks::add);
    blocks.add(
        part.items().isEmpty() ? new ReportBlock.Items(List.of("Nothing to list.")) : content);
  }

  private static <T> ReportBlock grid(
      List<String> heads, List<T> rows, Predicate<T> marked, Function<T, List<String>> cells) {
    return ReportBlock.Grid.of(
        heads,
        0,
        0,
        rows.stream().map(row -> new ReportBlock.Grid.Line(marked.test(row), cells.apply(row))));
  }
}
