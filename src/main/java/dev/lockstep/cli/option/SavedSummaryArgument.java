package dev.lockstep.cli.option;

import dev.lockstep.cli.output.Console;
import dev.lockstep.cli.output.SummaryFiles;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.DiffReport;
import dev.lockstep.report.SavedReport;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The saved summary that a command works from. */
public final class SavedSummaryArgument {
  @Option(
      names = "--input-json",
      paramLabel = "FILE",
      description = "The saved summary (default: the last that was saved in the cache).")
  @Nullable Path flagged;

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "The same.")
  @Nullable Path given;

  public DiffReport read() {
    if (flagged != null && given != null) {
      throw new LockstepException("two summaries are named. Keep one");
    }
    Path file = flagged != null ? flagged : given;
    if (file == null) {
      file = SummaryFiles.latest();
      Console.note(
          "note: reading "
              + file
              + ", the last that summary or breakdown saved. A later diff is not in it");
    }
    return SavedReport.read(file);
  }
}
