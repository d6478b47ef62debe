package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.option.FormatOption;
import dev.lockstep.cli.output.Console;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.SignOffPage;
import dev.lockstep.watch.CutoverCheck;
import dev.lockstep.watch.WatchClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "cutover",
    description =
        "Say whether the target is fit to take the writes: whether it has every row that was"
            + " committed before this command began, and no sequence that is behind.")
public final class CutoverCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();
  @Mixin FormatOption format = new FormatOption();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait (default: 10m).")
  Duration timeout = Duration.ofMinutes(10);

  @Option(names = "--rows-only", description = "Judge only the rows.")
  boolean rowsOnly;

  @Option(names = "--schema", description = "Let the harmful differences of the schemas count too.")
  boolean schema;

  @Option(
      names = "--report",
      paramLabel = "FILE.html",
      description = "Write the checklist as a page to sign off.")
  @Nullable Path report;

  @Override
  public Integer call() throws InterruptedException {
    if (rowsOnly && (schema || report != null)) {
      throw new LockstepException(
          "--rows-only makes no checklist, so it goes with neither --schema nor --report");
    }
    // This is checked first, so that a slip does not cost a freeze.
    if (report != null
        && (!report.toString().matches("(?is).*\\.html?")
            || Files.isDirectory(report)
            || !Files.isWritable(report.toAbsolutePath().resolveSibling("")))) {
      throw new LockstepException(
          "the report cannot be saved as "
              + report
              + ". Name a file that ends in .html, in a folder that may be written");
    }
    Config config = argument.read();
    config.tables().stream()
        .filter(table -> table.scope().transforms().ages() != null)
        .forEach(
            table ->
                Console.note(
                    "note: "
                        + table.source()
                        + " has limits of age, and the verdict says nothing of the rows beyond"
                        + " them"));
    if (rowsOnly) {
      try (WatchClient watch = new WatchClient(config)) {
        WatchStatus status = watch.cutover(timeout, WatchClient.AFTER_DRIFT, Console::note);
        format.print(status, config.name());
        explain(status);
        return ExitStatus.of(status.verdict());
      }
    }
    Checklist checklist =
        CutoverCheck.run(
            config,
            timeout,
            schema
                ? CutoverCheck.SchemaUse.COUNTED
                : report != null
                    ? CutoverCheck.SchemaUse.REPORTED
                    : CutoverCheck.SchemaUse.GLANCED_AT,
            Console::note);
    format.print(checklist, config.name());
    explain(checklist.rows());
    if (report != null) {
      save(checklist, config, report);
    }
    return ExitStatus.of(checklist.result());
  }

  private static void explain(WatchStatus status) {
    if (status.verdict() == Verdict.UNKNOWN) {
      Console.error("no verdict, so do not cut over: " + status.reason());
    }
  }

  private static void save(Checklist checklist, Config config, Path file) {
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("Watch", config.name());
    facts.put("Source", config.source().toString());
    facts.put("Target", config.target().toString());
    config
        .tables()
        .forEach(table -> facts.put("Compared, of " + table.source(), table.scope().inWords()));
    try {
      Files.writeString(file, SignOffPage.write(checklist, facts));
    } catch (IOException failure) {
      throw new LockstepException(
          "the report could not be saved as " + file + ": " + ExceptionUtils.getMessage(failure),
          failure);
    }
  }
}
