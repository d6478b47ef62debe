package dev.lockstep.report;

import static dev.lockstep.report.TextRecords.count;
import static dev.lockstep.report.TextRecords.format;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.result.SchemaDifference.Impact;
import dev.lockstep.model.result.SequenceState;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The words of a cut-over's checklist, and of the differences between schemas. */
public final class ChecklistText {
  private static final int MAX_LISTED = 20;
  private static final int MAX_DEFINITION = 100;

  /** One line of the checklist. */
  record Item(String mark, String subject, String summary, List<String> details) {}

  private ChecklistText() {}

  static List<String> lines(Checklist checklist) {
    List<String> lines = new ArrayList<>();
    for (Item item : items(checklist)) {
      lines.add(format("%-6s  %-9s  %s", "[" + item.mark() + "]", item.subject(), item.summary()));
      item.details().stream()
          .limit(item.subject().equals("rows") ? Long.MAX_VALUE : MAX_LISTED)
          .forEach(detail -> lines.add("        " + detail));
      if (!item.subject().equals("rows") && item.details().size() > MAX_LISTED) {
        lines.add(
            format(
                "        and %,d more, which --report lists", item.details().size() - MAX_LISTED));
      }
    }
    lines.add(conclusion(checklist));
    return lines;
  }

  static String conclusion(Checklist checklist) {
    return switch (checklist.result()) {
      case READY -> "ready to cut over";
      case NOT_READY -> "do not cut over";
      case UNKNOWN -> "no verdict, so do not cut over";
    };
  }

  static List<Item> items(Checklist checklist) {
    List<String> status = TextRecords.write(checklist.rows()).lines().map(String::strip).toList();
    Checklist.Part<String> unwatched = checklist.unwatched();
    Checklist.Part<SchemaDifference> schema = checklist.schema();
    boolean lenient = !checklist.schemaCounts() && checklist.ofSchema() != Checklist.Result.READY;
    return List.of(
        new Item(mark(checklist.ofRows()), "rows", status.get(0), status.subList(1, status.size())),
        sequences(checklist.sequences()),
        new Item(
            lenient ? "warn" : mark(checklist.ofSchema()),
            "schema",
            summary(schema) + (lenient ? ". It counts only with --schema" : ""),
            details(
                schema,
                schema.items().stream()
                    .filter(each -> !each.impact().isFolded())
                    .map(ChecklistText::line))),
        new Item(
            unwatched.items().isEmpty() && unwatched.problems().isEmpty() ? "ok" : "warn",
            "unwatched",
            !unwatched.problems().isEmpty()
                ? "not known"
                : unwatched.items().isEmpty()
                    ? "none"
                    : count(unwatched.items().size(), "table") + " of the source",
            details(unwatched, unwatched.items().stream())));
  }

  private static Item sequences(Checklist.Part<SequenceState> part) {
    long behind = part.count(each -> each.standing() == SequenceState.Standing.BEHIND);
    Checklist.Result result = Checklist.of(part);
    return new Item(
        mark(result),
        "sequences",
        switch (result) {
          case NOT_READY ->
              format(
                  "%,d of %,d behind. Run lockstep repair CONFIG --sequences",
                  behind, part.items().size());
          case UNKNOWN -> "not all can be read";
          case READY ->
              part.items().isEmpty()
                  ? "none"
                  : format("none of %,d is behind", part.items().size());
        },
        details(
            part,
            part.items().stream().filter(each -> each.problem() != null).map(ChecklistText::line)));
  }

  private static List<String> details(Checklist.Part<?> part, Stream<String> items) {
    return Stream.of(
            part.problems().stream(), items, part.notes().stream().map(note -> "note: " + note))
        .flatMap(lines -> lines)
        .toList();
  }

  private static String mark(Checklist.Result result) {
    return switch (result) {
      case READY -> "ok";
      case NOT_READY -> "FAIL";
      case UNKNOWN -> "?";
    };
  }

  public static String line(SequenceState sequence) {
    return sequence.sequence()
        + " ("
        + String.join(", ", sequence.columns())
        + "): "
        + sequence.problem();
  }

  /** How many differences there are of each impact. */
  public static String summary(Checklist.Part<SchemaDifference> schema) {
    String counts =
        schema.items().stream()
            .collect(groupingBy(SchemaDifference::impact, TreeMap::new, counting()))
            .entrySet()
            .stream()
            .map(
                each ->
                    format(
                        "%,d %s",
                        each.getValue(),
                        each.getKey() == Impact.CANNOT_TELL
                            ? "that Lockstep cannot tell"
                            : words(each.getKey())))
            .collect(joining(", "));
    String lead =
        schema.count(each -> each.impact().counts()) > 0
            ? "the definitions differ"
            : !schema.problems().isEmpty()
                ? "not all could be compared"
                : schema.count(each -> each.impact() == Impact.CANNOT_TELL) > 0
                    ? "the definitions agree as far as can be told"
                    : "the definitions agree";
    return counts.isEmpty() ? lead : lead + " (" + counts + ")";
  }

  static String words(Impact impact) {
    return EnumSpelling.of(impact).replace('-', ' ');
  }

  /** Long definitions are shown from just before they part. */
  static String line(SchemaDifference difference) {
    int parting =
        difference.source() == null || difference.target() == null
            ? 0
            : StringUtils.indexOfDifference(difference.source(), difference.target());
    Function<@Nullable String, String> shown =
        text ->
            text == null
                ? "none"
                : StringUtils.abbreviate(
                    text, Math.max(0, parting - MAX_DEFINITION / 3), MAX_DEFINITION);
    return format(
        "%-11s  %s  %s%s -> %s  [%s]",
        EnumSpelling.of(difference.aspect()),
        difference.table(),
        difference.subject() == null ? "" : difference.subject() + ": ",
        shown.apply(difference.source()),
        shown.apply(difference.target()),
        words(difference.impact()));
  }
}
