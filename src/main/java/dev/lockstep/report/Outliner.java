package dev.lockstep.report;

import static dev.lockstep.report.Phrases.number;
import static dev.lockstep.report.TextRecords.count;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.lockstep.model.ByteSizes;
import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.model.result.Report;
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
record Outliner(View view, boolean whole) {
  private static final List<String> COUNTS =
      List.of("Source rows", "Target rows", "Equal", "Changed", "Missing", "Extra", "Differing");

  List<Block> outline(Report report) {
    List<Block> blocks = new ArrayList<>();
    blocks.add(
        new Block.Verdict(
            Words.of(report.verdict()).toUpperCase(Locale.ROOT), Phrases.verdict(report)));
    blocks.add(
        new Block.Items(
            Stream.concat(
                    Stream.of(
                        "Source: " + report.source(),
                        "Target: " + report.target(),
                        "Compared at " + report.made()),
                    Stream.ofNullable(report.bytesBilled())
                        .map(bytes -> "Billed: " + ByteSizes.print(bytes)))
                .toList()));
    report
        .oneSided()
        .forEach(
            table -> blocks.add(new Block.Warning("The table " + table + " is on one side only.")));
    report.notCompared().forEach(what -> blocks.add(new Block.Warning("Not compared: " + what)));
    if (report.tables().size() > 1) {
      blocks.add(
          Block.Grid.of(
              joined("Table", COUNTS.stream()),
              1,
              Integer.MAX_VALUE,
              report.tables().stream()
                  .map(
                      table ->
                          new Block.Grid.Line(
                              !table.agrees(), joined(table.table(), counts(table.rows()))))));
    }
    report.tables().forEach(table -> blocks.addAll(outline(table)));
    return blocks;
  }

  List<Block> outline(TableReport table) {
    List<Block> blocks = new ArrayList<>();
    blocks.add(
        new Block.Title(
            table.table().equals(table.copy())
                ? table.table()
                : table.table() + " against " + table.copy()));
    table
        .repeats()
        .forEach(repeats -> blocks.add(new Block.Warning(Phrases.repeats(table, repeats))));
    if (!table.lacking().isEmpty()) {
      blocks.add(
          new Block.Warning(
              "The target lacks these columns: " + String.join(", ", table.lacking())));
    }
    if (!table.complete()) {
      blocks.add(
          new Block.Warning(
              "The comparison was cut short, so these figures are of a part of the table."));
    }
    blocks.add(
        Block.Grid.of(
            COUNTS,
            0,
            Integer.MAX_VALUE,
            Stream.of(new Block.Grid.Line(false, counts(table.rows()).toList()))));
    if (!view.columns(table).isEmpty()) {
      blocks.add(
          new Block.Heading(
              "Columns, in the " + count(table.rows().pairs(), "row") + " that both sides have"));
      blocks.add(columns(table));
    }
    list(blocks, "Likely causes", table.causes().stream().map(Phrases::cause).toList());
    if (whole && table.spread() != null) {
      blocks.add(new Block.Heading("Where the differences lie, by " + table.spread().column()));
      blocks.add(new Block.KeyChart(table.spread()));
    }
    if (table.breakdown() != null) {
      breakdown(blocks, table.breakdown());
    }
    if (whole && !table.samples().isEmpty()) {
      blocks.add(new Block.Heading("Sample rows"));
      blocks.add(new Block.Samples(table.samples()));
    }
    list(blocks, "What was compared", compared(table));
    list(blocks, "What was not compared", table.leftOut());
    list(blocks, "Notes", table.notes());
    return blocks;
  }

  private Block.Grid columns(TableReport table) {
    boolean tolerant =
        table.columns().stream().anyMatch(column -> !Phrases.tolerance(column).isEmpty());
    return Block.Grid.of(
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
                        new Block.Grid.Line(
                            column.beyond() > 0,
                            Stream.of(
                                    Stream.of(
                                        column.name(),
                                        column.type(),
                                        number(column.differing()),
                                        Phrases.share(column.differing(), table.rows().pairs())),
                                    tolerant
                                        ? Stream.of(
                                            number(column.beyond()), number(column.within()))
                                        : Stream.of("", ""),
                                    Stream.of(column.nulls() == 0 ? "" : number(column.nulls())),
                                    Phrases.gaps(column.gaps()),
                                    Stream.of(Words.of(column.status()).replace('-', ' ')))
                                .flatMap(cells -> cells)
                                .toList())))
        .trimmed();
  }

  private static void breakdown(List<Block> blocks, TableReport.Breakdown breakdown) {
    blocks.add(
        new Block.Heading(
            "By "
                + breakdown.dimension()
                + (breakdown.deltaColumn() == null
                    ? ""
                    : ", with the gaps in " + breakdown.deltaColumn())));
    if (breakdown.buckets().isEmpty()) {
      blocks.add(new Block.Items(List.of("there are no rows")));
      return;
    }
    blocks.add(new Block.BucketChart(breakdown));
    blocks.add(
        Block.Grid.of(
                joined(
                    breakdown.dimension(),
                    Stream.concat(
                        COUNTS.stream(), Stream.of("Max gap", "Max relative", "Mean gap"))),
                1,
                Integer.MAX_VALUE,
                breakdown.buckets().stream()
                    .map(
                        bucket ->
                            new Block.Grid.Line(
                                bucket.rows().differing() > 0,
                                joined(
                                    TextRecords.value(bucket.value()),
                                    Stream.concat(
                                        counts(bucket.rows()), Phrases.gaps(bucket.gaps()))))))
            .trimmed());
    if (breakdown.omitted() > 0) {
      blocks.add(
          new Block.Items(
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
                    Phrases::tolerance,
                    LinkedHashMap::new,
                    mapping(ColumnFigures::name, joining(", "))));
    tolerances.remove("");
    return joined(
        "%s, with the %s fingerprint"
            .formatted(
                table.key().isEmpty()
                    ? "whole rows, as there is no key"
                    : "rows paired by (" + String.join(", ", table.key()) + ")",
                Words.of(table.fingerprint())),
        tolerances.entrySet().stream()
            .map(each -> each.getValue() + ": to within " + each.getKey()));
  }

  private static Stream<String> counts(TableReport.Rows rows) {
    return Stream.concat(
        LongStream.of(
                rows.source(),
                rows.target(),
                rows.equal(),
                rows.changed(),
                rows.missing(),
                rows.extra())
            .mapToObj(Phrases::number),
        Stream.of(Phrases.share(rows.differing(), rows.all())));
  }

  private static List<String> joined(String first, Stream<String> rest) {
    return Stream.concat(Stream.of(first), rest).toList();
  }

  private static void list(List<Block> blocks, String heading, List<String> lines) {
    if (!lines.isEmpty()) {
      blocks.add(new Block.Heading(heading));
      blocks.add(new Block.Items(lines));
    }
  }
}
