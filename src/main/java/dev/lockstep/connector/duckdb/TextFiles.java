package dev.lockstep.connector.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import dev.lockstep.model.LockstepException;
import dev.lockstep.sql.connection.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Works out how to read files of text, with every field as text so that no digit is lost. DuckDB
 * reads a plain CSV file where it lies. Any other is first copied as one, which also finds the line
 * at which a file is malformed.
 */
record TextFiles(Database database, FileSet parts, TextOptions options, CleanCopies copies) {
  private static final long LINE_BYTES = 2 << 20;

  /**
   * Left to guess, the reader could take a row for a header or for a comment. Only a field with no
   * quotes is NULL when empty.
   */
  private static final Map<String, String> PLAIN =
      Map.of(
          "auto_detect",
          "false",
          "comment",
          "",
          "quote",
          "\"",
          "escape",
          "\"",
          "allow_quoted_nulls",
          "false");

  @FunctionalInterface
  private interface FileStep<T> {
    T run() throws IOException;
  }

  DataFile.Reading inspect() {
    Map<Path, TextLayout> layouts = new LinkedHashMap<>();
    for (Path file : parts.files()) {
      blaming(file, () -> TextLayout.of(file, options))
          .ifPresent(layout -> layouts.put(file, layout));
    }
    if (layouts.isEmpty()) {
      throw new LockstepException(
          options.file().database()
              + ", line 1: it has no content, not even a header. Check that the export has ended");
    }
    requireOneHeader(layouts);
    requireOneDelimiter(layouts);
    TextTable table;
    try {
      table = table(layouts, this::isPlain);
    } catch (LockstepException notPlain) {
      if (layouts.keySet().stream()
          .noneMatch(file -> isPlain(file, requireNonNull(layouts.get(file))))) {
        throw notPlain;
      }
      table = table(layouts, (file, layout) -> false);
    }
    table.requireKnownDialect();
    return new DataFile.Reading(table.from(), Map.of(), table);
  }

  private boolean isPlain(Path file, TextLayout layout) {
    return layout.titles() == 0
        && !layout.spaced()
        && !WorkbookReader.reads(file)
        && !options.dialect().hasBackslashEscapes()
        && options.charset().equals(UTF_8)
        && layout.delimiter() < 0x80
        && options
            .get("skip", "quote", "escape", "comment", "compression", "allow_quoted_nulls")
            .isEmpty();
  }

  /** The reader would fill in NULL for the columns that a file lacks. */
  private void requireOneHeader(Map<Path, TextLayout> layouts) {
    Function<TextLayout, Set<String>> names =
        layout ->
            layout.names().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(toCollection(TreeSet::new));
    Map.Entry<Path, TextLayout> first = layouts.entrySet().iterator().next();
    layouts.forEach(
        (file, layout) -> {
          Set<String> own = names.apply(layout);
          Set<String> usual = names.apply(first.getValue());
          Stream.concat(own.stream(), usual.stream())
              .filter(
                  name ->
                      !(own.contains(name) && usual.contains(name))
                          && !options.flag(ReaderCall.UNION).orElse(false))
              .findFirst()
              .ifPresent(
                  name -> {
                    throw new LockstepException(
                        "only some of the files %s have the column %s: %s does, and %s does not. Compare them apart, or have NULL filled in with %s"
                            .formatted(
                                options.file().database(),
                                name,
                                own.contains(name) ? file : first.getKey(),
                                own.contains(name) ? first.getKey() : file,
                                options.adding(ReaderCall.UNION + "=true")));
                  });
        });
  }

  /** Parts that were not saved alike may not spell their numbers and dates alike either. */
  private void requireOneDelimiter(Map<Path, TextLayout> layouts) {
    Map<Character, Path> examples = new LinkedHashMap<>();
    layouts.forEach(
        (file, layout) -> {
          if (layout.names().size() > 1) {
            examples.putIfAbsent(layout.delimiter(), file);
          }
        });
    if (examples.size() > 1) {
      throw new LockstepException(
          "the files %s have different delimiters, so they may also differ in how they write numbers and dates. Save them alike, or compare them apart"
              .formatted(examples.values().stream().map(Path::toString).collect(joining(" and "))));
    }
  }

  /** It reads every row, so that no later query meets a line that it cannot read. */
  private TextTable table(Map<Path, TextLayout> layouts, BiPredicate<Path, TextLayout> inPlace) {
    Map<ReaderCall, List<Path>> alike = new LinkedHashMap<>();
    layouts.forEach(
        (file, layout) -> {
          ReaderCall call = new ReaderCall("read_csv", List.of(), PLAIN, layout.names());
          Path read = file;
          if (inPlace.test(file, layout)) {
            call =
                call.with("delim", String.valueOf(layout.delimiter()))
                    .with("header", Boolean.toString(layout.hasHeader()))
                    .with("nullstr", options.nullWord());
          } else {
            CleanCopies.Copy copy = blaming(file, () -> copies.of(file, layout, options));
            call =
                call.with("delim", ",")
                    .with("header", "false")
                    .with("max_line_size", Long.toString(Math.max(LINE_BYTES, copy.longestLine())));
            read = copy.file();
          }
          alike.computeIfAbsent(call, unused -> new ArrayList<>()).add(read);
        });
    String from =
        alike.entrySet().stream()
            .map(
                each -> {
                  Map<String, String> all = new TreeMap<>(each.getKey().options());
                  all.putAll(options.forDuckDb());
                  return "FROM "
                      + new ReaderCall(
                              "read_csv", each.getValue(), all, each.getKey().textColumns())
                          .withOwnColumnsFirst(database);
                })
            .collect(joining(" UNION ALL BY NAME ", "(", ")"));
    TextTable table =
        new TextTable(database, from, layouts.values().iterator().next(), options, notes(layouts));
    // Where line ends are mixed, the reader can take the rest of a file for a part of its header.
    if (table.rows() < layouts.values().stream().mapToLong(TextLayout::rowsSeen).sum()
        && !options.allowsRaggedLines()) {
      throw new LockstepException(options.file().database() + " has lines that DuckDB passes over");
    }
    return table;
  }

  private List<String> notes(Map<Path, TextLayout> layouts) {
    List<String> notes = new ArrayList<>();
    int titles = layouts.values().stream().mapToInt(TextLayout::titles).max().orElse(0);
    if (titles > 0) {
      notes.add(
          "the %s above the header %s skipped"
              .formatted(titles == 1 ? "line" : titles + " lines", titles == 1 ? "is" : "are"));
    }
    if (layouts.values().stream().anyMatch(TextLayout::spaced)) {
      notes.add("a space after a delimiter is skipped, as the header has one after each");
    }
    Map.of(
            "has no content",
            parts.files().stream().filter(file -> !layouts.containsKey(file)).toList(),
            "does not look like data",
            parts.passedOver())
        .entrySet()
        .stream()
        .filter(each -> !each.getValue().isEmpty())
        .sorted(Map.Entry.comparingByKey())
        .forEach(
            each ->
                notes.add(
                    "%s %s%s"
                        .formatted(
                            each.getValue().get(0).getFileName(),
                            each.getKey(),
                            each.getValue().size() == 1
                                ? " and is skipped"
                                : ", and it and "
                                    + (each.getValue().size() - 1)
                                    + " more are skipped")));
    return notes;
  }

  private <T> T blaming(Path file, FileStep<T> step) {
    try {
      return step.run();
    } catch (RecordReader.Malformed malformed) {
      throw new LockstepException(
          file
              + ", "
              + malformed.getMessage()
              + (malformed.bySyntax
                      && options.get("dialect").isEmpty()
                      && !WorkbookReader.reads(file)
                  ? ". Mend the line or, if the file is not CSV, " + TextTable.dialects(options)
                  : ""),
          malformed);
    } catch (IOException unreadable) {
      throw new LockstepException(
          "cannot read "
              + file
              + ": "
              + unreadable.getMessage()
              + ". Check that it is whole, its permissions, and the free space in "
              + System.getProperty("java.io.tmpdir"),
          unreadable);
    }
  }
}
