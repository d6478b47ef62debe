package dev.lockstep.connector.duckdb;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.connection.Database;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A file of data, or all that a folder or a pattern stands for, as a table. Safe for use by several
 * threads.
 */
final class DataFile {
  /**
   * How the files are read.
   *
   * @param from SQL for a {@code FROM} clause
   * @param unreadable the columns that cannot be read exactly, each with what it is
   * @param text null if the files have types
   */
  record Reading(String from, Map<String, String> unreadable, @Nullable TextTable text) {}

  private final Endpoint file;
  private final Database database;
  private final CleanCopies copies = new CleanCopies();
  private List<Long> inspectedWhen = List.of();
  private @Nullable Reading reading;

  DataFile(Endpoint file, Database database) {
    this.file = file;
    this.database = database;
  }

  TableName name() {
    return new TableName(
        "file", String.valueOf(Path.of(file.database()).getFileName()).replaceFirst("\\..*", ""));
  }

  FileSet parts() {
    return FileSet.of(file.database(), database);
  }

  /** As the files were when {@link #inspect} last looked. */
  synchronized Reading reading() {
    return reading == null ? inspect() : reading;
  }

  /** Works out how to read the files, unless they are as they were. */
  @CanIgnoreReturnValue
  synchronized Reading inspect() {
    FileSet parts = parts();
    List<Long> now = parts.version();
    if (reading == null || !now.equals(inspectedWhen)) {
      if (parts.files().isEmpty()) {
        throw new LockstepException(
            "No files found at "
                + file.database()
                + ". Check the path. A data file's name ends in .csv, .tsv, .txt, .xlsx or"
                + " .parquet");
      }
      close();
      Map<String, String> options = new TreeMap<>();
      // Only where there may be several files can their folders name columns.
      options.put(
          ReaderCall.HIVE,
          Boolean.toString(
              file.database().matches(".*\\*.*/.*")
                  || parts.files().stream()
                      .anyMatch(
                          part ->
                              part.startsWith(file.database())
                                  && Path.of(file.database())
                                      .relativize(part)
                                      .toString()
                                      .matches("(?s).*=.*/.*"))));
      options.putAll(file.options());
      reading =
          parts.areParquet()
              ? new ParquetFiles(
                      database, new ReaderCall("read_parquet", parts.files(), options, List.of()))
                  .inspect()
              : new TextFiles(database, parts, new TextOptions(file, options), copies).inspect();
      inspectedWhen = now;
    }
    return reading;
  }

  synchronized void close() {
    reading = null;
    copies.delete();
  }
}
