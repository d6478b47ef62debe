package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.toMap;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;

/**
 * The files that a path stands for: itself, the parts in a folder, or those that match a pattern.
 *
 * @param passedOver a folder's files that do not look like data
 */
record FileSet(List<Path> files, List<Path> passedOver) {
  static FileSet of(String path, Database database) {
    Path named = Path.of(path);
    if (Files.isDirectory(named)) {
      return inFolder(named);
    }
    return new FileSet(
        Files.exists(named)
            ? List.of(named)
            : database.list(
                Sql.of("FROM glob(" + ReaderCall.literal(path) + ") ORDER BY 1"),
                row -> Path.of(row.getString(1))),
        List.of());
  }

  /**
   * Writers begin the names of their markers, checksums and unfinished parts with a dot or an
   * underscore.
   */
  private static FileSet inFolder(Path folder) {
    try (Stream<Path> tree = Files.walk(folder)) {
      List<Path> shown =
          tree.filter(Files::isRegularFile)
              .filter(
                  file ->
                      !folder
                          .relativize(file)
                          .toString()
                          .matches("(?s)(.*/)?([._][^/=]*|~\\$[^/]*)(/.*)?"))
              .sorted()
              .toList();
      Predicate<Path> isPart =
          file ->
              Endpoint.isDataFile(file.getFileName().toString())
                  || file.getFileName().toString().matches("(part-[^.]*|[\\d_]+)(\\.gz|\\.zst)?");
      return new FileSet(
          shown.stream().filter(isPart).toList(), shown.stream().filter(isPart.negate()).toList());
    } catch (IOException | UncheckedIOException unreadable) {
      throw new LockstepException(
          "cannot read the folder " + folder + ". Check its permissions", unreadable);
    }
  }

  /** Fails unless they are all of Parquet, or none is. */
  boolean areParquet() {
    Map<Boolean, Path> kinds =
        files.stream()
            .collect(
                toMap(
                    file -> Strings.CI.endsWith(file.toString(), ".parquet"),
                    file -> file,
                    (first, later) -> first));
    if (kinds.size() > 1) {
      throw new LockstepException(
          "%s and %s are of different kinds. Choose one with a pattern, as in 'folder/*.parquet'"
              .formatted(kinds.get(true), kinds.get(false)));
    }
    return kinds.containsKey(true);
  }

  /** Changes whenever one of them is written, added or removed. */
  List<Long> version() {
    return List.of(
        (long) files.hashCode(),
        files.stream().mapToLong(file -> file.toFile().length()).sum(),
        files.stream().mapToLong(file -> file.toFile().lastModified()).sum());
  }
}
