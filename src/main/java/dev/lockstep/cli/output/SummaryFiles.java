package dev.lockstep.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.compare.Digests;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffReport;
import dev.lockstep.report.SavedReport;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Where summaries are saved. */
public final class SummaryFiles {
  private SummaryFiles() {}

  private static Path cache() {
    String home =
        StringUtils.defaultIfEmpty(System.getenv("HOME"), System.getProperty("user.home"));
    return Path.of(
        StringUtils.defaultIfEmpty(System.getenv("XDG_CACHE_HOME"), home + "/.cache"),
        "lockstep",
        "summaries");
  }

  /** Fails unless the file is new, is empty or holds an earlier summary. */
  public static void requireWritable(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null || !Files.isDirectory(folder) || Files.isDirectory(file)) {
      throw new LockstepException(
          "the summary cannot be saved as " + file + ". Name a file in a folder that exists");
    }
    if (file.toFile().length() > 0) {
      try {
        var unused = SavedReport.read(file);
      } catch (LockstepException other) {
        throw new LockstepException(
            file
                + " exists and is not a saved summary, so it will not be replaced. Choose another"
                + " name, or give --write-mode replace",
            other);
      }
    }
  }

  public static void requireNoInput(Path file, TableArguments.Request request) {
    for (Side side : Side.values()) {
      Endpoint endpoint = request.on(side);
      try {
        if (endpoint.host().isEmpty() && Files.isSameFile(file, Path.of(endpoint.database()))) {
          throw new LockstepException(
              file + " is being compared, so it will not be written. Choose another name");
        }
      } catch (IOException absent) {
        // One of the two is not there, so they are not one file.
      }
    }
  }

  public static void save(DiffReport report, Path file) {
    try {
      Files.write(file, (SavedReport.write(report).toPrettyString() + "\n").getBytes(UTF_8));
    } catch (IOException failure) {
      throw unsaved(file, failure);
    }
  }

  /** Saves it in place of the last one of the same tables, for the user's eyes only. */
  public static Path keep(DiffReport report) {
    String subject =
        List.of(
                report.source(),
                report.target(),
                report.tables().stream().map(table -> table.table() + " " + table.copy()).toList())
            .toString();
    Path file = cache().resolve(HexFormat.of().toHexDigits(Digests.of(subject)) + ".json");
    try {
      Path draft = Files.createTempFile(Files.createDirectories(cache()), "draft", ".tmp");
      save(report, draft);
      return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException failure) {
      throw unsaved(file, failure);
    }
  }

  public static Path latest() {
    return Stream.ofNullable(cache().toFile().listFiles())
        .flatMap(Stream::of)
        .filter(file -> file.getName().endsWith(".json"))
        .max(Comparator.comparingLong(File::lastModified))
        .map(File::toPath)
        .orElseThrow(
            () ->
                new LockstepException(
                    "no summary is saved in "
                        + cache()
                        + ". Run lockstep summary, or name a file with --input-json"));
  }

  private static LockstepException unsaved(Path file, IOException failure) {
    return new LockstepException(
        "the summary could not be saved as " + file + ": " + ExceptionUtils.getMessage(failure),
        failure);
  }
}
