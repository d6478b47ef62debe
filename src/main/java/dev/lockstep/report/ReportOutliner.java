package dev.lockstep.report;

import static dev.lockstep.report.ReportPhrases.number;
import static dev.lockstep.report.TextRecords.count;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.lockstep.model.ByteSizes;
import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.model.result.DiffReport;
import dev.lockstep.model.result.TableReport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Decides what a report says, and in what order.
 *
 * @param whole whether to add the key chart and the sample rows
 */
record ReportOutliner(ReportOptions view, boolean whole) {
  private static final List<String> COUNTS =
      List.of("Source rows", "Target rows", "Equal", "Changed", "Missing", "Extra", "Differing");

  List<ReportBlock> outline(DiffReport report) {
    List<ReportBlock> blocks = new ArrayList<>();
    blocks.add(
        new ReportBlock.Verdict(
            EnumSpelling.of(report.verdict()).toUpperCase(Locale.ROOT),
            ReportPhrases.verdict(report) + " " + ReportPhrases.scope(report),
            report.tables().stream().anyMatch(table -> !table.leftOut().isEmpty())));
    blocks.add(
        new ReportBlock.Items(
            Stream.concat(
                    Stream.of("Source: " + report.source(), "Target: " + report.target()),
                    Stream.concat(
                        report.parts().stream().map(part -> "Read " + TextRecords.part(part)),
                        Stream.ofNullable(report.bytesBilled())
                            .map(bytes -> "Billed: " + ByteSizes.print(bytes))))
                .toList()));
    report
        .oneSided()
        .forEach(
            table ->
                blocks.add(
                    new ReportBlock.Warning("The table " + table + " is on one side only.")));
    report
        .notCompared()
        .forEach(what -> blocks.add(new ReportBlock.Warning("Not compared: " + what)));
    if (report.tables().size() > 1) {
      blocks.add(
          ReportBlock.Grid.of(
              joined("Table", COUNTS.stream()),
              1,
              Integer.MAX_VALUE,
              report.tables().stream()
                  .map(
                      table ->
                          new ReportBlock.Grid.Line(
                              !table.agrees(),
                              joined(table.table(), counts(table.rows(), table.complete()))))));
    }
    report.tables().forEach(table -> blocks.addAll(outline(table)));
    return blocks;
  }

  List<ReportBlock> outline(TableReport table) {
    List<ReportBlock> blocks = new ArrayList<>();
    blocks.add(
        new ReportBlock.Title(
            table.table().equals(table.copy())
                ? table.table()
                : table.table() + " against " + table.copy()));
    table
        .repeats()
        .forEach(
            repeats -> blocks.add(new ReportBlock.Warning(ReportPhrases.repeats(table, repeats))));
    if (table.rows().duplicate() > 0) {
      blocks.add(
          new ReportBlock.Warning(
              "Keys that are in two shards, or whose latest rows tie: "
                  + number(table.rows().duplicate())));
    }
    if (!table.lacking().isEmpty()) {
      blocks.add(
          new ReportBlock.Warning(
              "The target lacks these columns: " + String.join(", ", table.lacking())));
    }
    if (!table.complete()) {
      blocks.add(
          new ReportBlock.Warning(
              "The comparison was cut short, so these figures are of a part of the table."));
    }
    blocks.add(
        ReportBlock.Grid.of(
            COUNTS,
            0,
            Integer.MAX_VALUE,
            Stream.of(
                new ReportBlock.Grid.Line(
                    false, counts(table.rows(), table.complete()).toList()))));
    if (!view.columns(table).isEmpty()) {
      blocks.add(
          new ReportBlock.Heading(
              "Columns, in the " + count(table.rows().pairs(), "row") + " that both sides have"));
      blocks.add(columns(table));
    }
    list(blocks, "Likely causes", table.causes().stream().map(ReportPhrases::cause).toList());
    list(blocks, "If this is meant, say so in the config or with flags", table.suggestions());
    if (whole && table.spread() != null) {
      blocks.add(
          new ReportBlock.Heading("Where the differences lie, by " + table.spread().column()));
      blocks.add(new ReportBlock.KeyChart(table.spread()));
    }
    if (table.breakdown() != null) {
      breakdown(blocks, table.breakdown());
    }
    if (whole && !table.samples().isEmpty()) {
      blocks.add(new ReportBlock.Heading("Sample rows"));
      blocks.add(new ReportBlock.Samples(table.samples()));
    }
    list(blocks, "What was compared", compared(table));
    list(blocks, "What was not compared", table.leftOut());
    list(blocks, "Notes", table.notes());
    return blocks;
  }

  private ReportBlock.Grid columns(TableReport table) {
    boolean tolerant =
        table.columns().stream().anyMatch(column -> !ReportPhrases.tolerance(column).isEmpty());
    return ReportBlock.Grid.of(
            List.of(
                "Column",
                "Type",
                "Differing",
                "Share",
                "Beyond tol.",
                "Within tol.",
                "One NULL",
                "Max gap",
                "Max relative",
                "Mean gap",
                "Status"),
            2,
            10,
            view.columns(table).stream()
                .map(
                    column ->
                        new ReportBlock.Grid.Line(
                            column.beyond() > 0,
                            Stream.of(
                                    Stream.of(
                                        column.name(),
                                        column.type(),
                                        number(column.differing()),
                                        table.complete()
                                            ? ReportPhrases.share(
                                                column.differing(), table.rows().pairs())
                                            : ""),
                                    tolerant
                                        ? Stream.of(
                                            number(column.beyond()), number(column.within()))
                                        : Stream.of("", ""),
                                    Stream.of(column.nulls() == 0 ? "" : number(column.nulls())),
                                    ReportPhrases.gaps(column.gaps()),
                                    Stream.of(EnumSpelling.of(column.status()).replace('-', ' ')))
                                .flatMap(cells -> cells)
                                .toList())))
        .trimmed();
  }

  private static void breakdown(List<ReportBlock> blocks, TableReport.Breakdown breakdown) {
    blocks.add(
        new ReportBlock.Heading(
            "By "
                + breakdown.dimension()
                + (breakdown.deltaColumn() == null
                    ? ""
                    : ", with the gaps in " + breakdown.deltaColumn())));
    if (breakdown.buckets().isEmpty()) {
      blocks.add(new ReportBlock.Items(List.of("there are no rows")));
      return;
    }
    blocks.add(new ReportBlock.BucketChart(breakdown));
    blocks.add(
        ReportBlock.Grid.of(
                joined(
                    breakdown.dimension(),
                    Stream.concat(
                        COUNTS.stream(), Stream.of("Max gap", "Max relative", "Mean gap"))),
                1,
                Integer.MAX_VALUE,
                breakdown.buckets().stream()
                    .map(
                        bucket ->
                            new ReportBlock.Grid.Line(
                                bucket.rows().differing() > 0,
                                joined(
                                    TextRecords.value(bucket.value()),
                                    Stream.concat(
                                        counts(bucket.rows(), true),
                                        ReportPhrases.gaps(bucket.gaps()))))))
            .trimmed());
    if (breakdown.omitted() > 0) {
      blocks.add(
          new ReportBlock.Items(
              List.of(
                  "and "
                      + count(breakdown.omitted(), "more value")
                      + ", none with more differences")));
    }
  }

  private static List<String> compared(TableReport table) {
    Map<String, String> tolerances =
        table.columns().stream()
            .collect(
                groupingBy(
                    ReportPhrases::tolerance,
                    LinkedHashMap::new,
                    mapping(ColumnFigures::name, joining(", "))));
    tolerances.remove("");
    return joined(
        "%s, with the %s fingerprint"
            .formatted(
                table.key().isEmpty()
                    ? "whole rows, as there is no key"
                    : "rows paired by (" + String.join(", ", table.key()) + ")",
                EnumSpelling.of(table.fingerprint())),
        tolerances.entrySet().stream()
            .map(each -> each.getValue() + ": to within " + each.getKey()));
  }

  /**
   * A comparison that was cut short has not counted all the equal rows that it passed, so it has no
   * share.
   */
  private static Stream<String> counts(TableReport.Rows rows, boolean complete) {
    return Stream.concat(
        LongStream.of(
                rows.source(),
                rows.target(),
                rows.equal(),
                rows.changed(),
                rows.missing(),
                rows.extra())
            .mapToObj(ReportPhrases::number),
        Stream.of(complete ? ReportPhrases.share(rows.differing(), rows.all()) : "not known"));
  }

  private static List<String> joined(String first, Stream<String> rest) {
    return Stream.concat(Stream.of(first), rest).toList();
  }

  private static void list(List<ReportBlock> blocks, String heading, List<String> lines) {
    if (!lines.isEmpty()) {
      blocks.add(new ReportBlock.Heading(heading));
      blocks.add(new ReportBlock.Items(lines));
    }
  }
}
