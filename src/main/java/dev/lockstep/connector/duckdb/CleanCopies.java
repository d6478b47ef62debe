package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Copies of files as plain CSV in UTF-8 with no header, for those that DuckDB cannot read exactly.
 * They are in a private folder.
 */
final class CleanCopies {
  /** {@code longestLine} is a bound, in bytes. */
  record Copy(Path file, long longestLine) {}

  private @Nullable Path folder;

  /** Fails at a record that is not a row. */
  Copy of(Path file, TextLayout layout, TextOptions options) throws IOException {
    folder =
        folder == null ? Files.createTempDirectory(DuckDbDriver.spillFolder(), "copies") : folder;
    // The folders on its path may name columns.
    Path copy = Path.of(folder.toString(), file + ".clean");
    Files.createDirectories(copy.getParent());
    int width = layout.names().size();
    boolean workbook = WorkbookReader.reads(file);
    boolean ragged = options.allowsRaggedLines();
    long longest = 0;
    try (RecordReader reader =
            workbook
                ? new WorkbookReader(file, options)
                : new DelimitedReader(
                    DelimitedReader.open(file, options),
                    options,
                    layout.delimiter(),
                    layout.spaced());
        Writer out = Files.newBufferedWriter(copy)) {
      int skipped = layout.titles() + (layout.hasHeader() ? 1 : 0);
      for (var record = reader.next(); record != null; record = reader.next()) {
        boolean blank = record.stream().allMatch(StringUtils::isBlank);
        if (skipped-- > 0 || (blank && record.size() < width)) {
          continue;
        }
        while (record.size() > width
            && (blank || StringUtils.isEmpty(record.get(record.size() - 1)))) {
          record.remove(record.size() - 1);
        }
        if (workbook && record.size() < width) {
          record.addAll(Collections.nCopies(width - record.size(), null));
        } else if (record.size() != width && !ragged) {
          throw new RecordReader.Malformed(
              reader.line(),
              "it has %d %s, and %s has %d"
                  .formatted(
                      record.size(),
                      record.size() == 1 ? "field" : "fields",
                      layout.hasHeader() ? "the header" : "the first line",
                      width),
              true);
        }
        String line =
            record.stream()
                .map(field -> field == null ? "" : '"' + field.replace("\"", "\"\"") + '"')
                .collect(joining(",", "", "\n"));
        longest = Math.max(longest, 3L * line.length());
        out.write(line);
      }
    }
    return new Copy(copy, longest);
  }

  void delete() {
    if (folder != null) {
      FileUtils.deleteQuietly(folder.toFile());
      folder = null;
    }
  }
}
