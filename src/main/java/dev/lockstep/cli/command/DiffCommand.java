package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.cli.output.DiffOutput;
import dev.lockstep.cli.output.RecordOutput;
import dev.lockstep.cli.output.ReladiffRowOutput;
import dev.lockstep.cli.output.ReladiffStatsOutput;
import dev.lockstep.diff.output.DiffMaterializer;
import dev.lockstep.diff.output.ResultTableWriter;
import dev.lockstep.model.LockstepException;
import dev.lockstep.report.ReportFormat;
import dev.lockstep.spi.Stores;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "diff",
    description = "Compare tables once.",
    sortOptions = false,
    customSynopsis = {
      ComparingCommand.TABLES,
      ComparingCommand.FILE,
      ComparingCommand.CONFIG,
      "   or: lockstep diff [OPTIONS] --conf FILE [--run NAME]"
    })
public final class DiffCommand extends ReportingCommand {
  @Option(names = "--json", description = "Print the rows, or the statistics, as JSON.")
  boolean json;

  @Option(
      names = {"-s", "--stats"},
      description = "Print statistics in place of the rows.")
  boolean stats;

  @Option(
      names = "--sample-exclusive-rows",
      description = "Add some rows that are on one side only to the statistics in JSON.")
  boolean sample;

  @Option(
      names = {"-m", "--materialize", "--materialize-to-table"},
      paramLabel = "TABLE",
      description = "Write the differences to a table in the source's database. %%t is the time.")
  @Nullable String materialize;

  @Option(names = "--materialize-all-rows", description = "Write the equal rows to it too.")
  boolean allRows;

  @Option(
      names = "--table-write-limit",
      paramLabel = "N",
      description = "The most rows to write to it (default: 1000).")
  long writeLimit = 1000;

  @Override
  Optional<DiffOutput> output(TableArguments.Request request) {
    if (view.layout != null && (json || stats)) {
      throw new LockstepException("--format does not go with --json or --stats. Keep one");
    }
    if (stats) {
      return Optional.of(new ReladiffStatsOutput(json, sample && request.values()));
    }
    if (json && !request.isOneTable()) {
      throw new LockstepException(
          "the rows of --json do not say which table they are from. Use --format jsonl");
    }
    Optional<DiffOutput> rows =
        view.layout == null && request.isOneTable() && (json || !view.onlyDifferences)
            ? Optional.of(new ReladiffRowOutput(json, tables.updateColumn))
            : requireNonNullElse(view.layout, ReportFormat.TEXT)
                .records()
                .map(format -> new RecordOutput(format, request.name(), request.values()));
    return rows.map(all -> maxShown == null ? all : new DiffOutput.Abridged(all, maxShown));
  }

  @Override
  List<ResultTableWriter> ownTables(TableArguments.Request request, Stores stores) {
    if (materialize == null) {
      return List.of();
    }
    if (!request.isOneTable() || writeLimit < 1) {
      throw new LockstepException(
          "--materialize needs one pair of tables, and a --table-write-limit of at least 1");
    }
    String time =
        DateTimeFormatter.ofPattern("uuuu-MM-dd_HH_mm_ss")
            .format(LocalDateTime.now(ZoneId.systemDefault()));
    return List.of(
        new DiffMaterializer(stores, materialize.replace("%t", time), writeLimit, allRows));
  }
}
