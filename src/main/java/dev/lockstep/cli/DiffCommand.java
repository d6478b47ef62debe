package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Summary;
import dev.lockstep.model.TableSpec;
import dev.lockstep.report.Format;
import dev.lockstep.spi.Stores;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "diff",
    description = "Compare tables once.",
    customSynopsis = {
      "lockstep diff [OPTIONS] URL TABLE [URL] TABLE",
      "   or: lockstep diff [OPTIONS] CONFIG"
    })
final class DiffCommand implements Callable<Integer> {
  @Parameters(arity = "1..4", paramLabel = "ARGUMENT", hidden = true)
  List<String> arguments = new ArrayList<>();

  @Option(
      names = {"-k", "--key-columns"},
      paramLabel = "COLUMN",
      description = "A column of the key; repeat it for more. The default is the table's own key.")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--ignore",
      paramLabel = "COLUMN",
      description = "A column to leave out; repeat it for more.")
  List<String> ignore = new ArrayList<>();

  @Option(
      names = "--fingerprint",
      paramLabel = "WAY",
      description = "native or streamed. The default is chosen for each table.")
  @Nullable Fingerprint fingerprint;

  @Option(
      names = {"-l", "--limit"},
      paramLabel = "N",
      description = "Stop after so many differences.")
  long limit = Long.MAX_VALUE;

  @Option(
      names = {"-j", "--threads"},
      paramLabel = "N",
      description = "Ranges to compare at once (default: 4).")
  int threads = 4;

  @Mixin FormatOption format = new FormatOption();
  @ParentCommand @Nullable Main main;

  @Override
  public Integer call() throws InterruptedException {
    if (limit < 1 || threads < 1 || threads > 256) {
      throw new LockstepException("--limit must be at least 1, and --threads from 1 to 256");
    }
    if (arguments.size() == 1 && !arguments.get(0).contains("://")) {
      if (!key.isEmpty() || !ignore.isEmpty()) {
        throw new LockstepException(
            "-k and --ignore do not go with a config file. Set key and ignore on its tables");
      }
      Config config = ConfigFile.read(Path.of(arguments.get(0)), System::getenv);
      fingerprint = fingerprint == null ? config.sweep().fingerprint() : fingerprint;
      return compare(config.source(), config.target(), config.tables(), config);
    }
    String targetTable = arguments.get(arguments.size() - 1);
    if (arguments.size() < 3 || targetTable.contains("://") || arguments.get(1).contains("://")) {
      throw new LockstepException(
          "diff takes URL TABLE [URL] TABLE, or a config file. See lockstep diff --help");
    }
    Endpoint source = Endpoint.parse(arguments.get(0));
    return compare(
        source,
        arguments.size() == 4 ? Endpoint.parse(arguments.get(2)) : source,
        List.of(new TableSpec(arguments.get(1), targetTable, key, ignore)),
        null);
  }

  private int compare(
      Endpoint source, Endpoint target, List<TableSpec> tables, @Nullable Config config)
      throws InterruptedException {
    String name = config == null ? null : config.name();
    try (Stores stores = Stores.open(source, target, threads + 1)) {
      DiffRun run =
          new DiffRun(
              stores,
              new DiffRun.Options(
                  fingerprint,
                  threads,
                  limit,
                  config == null || config.values(),
                  requireNonNull(main).debug),
              finding -> format.print(finding, name));
      Summary summary = run.compare(tables, config == null ? null : config.heartbeat());
      // Where nothing was compared, the errors have said it all, except to a script.
      if (!summary.tables().isEmpty() || format.chosen == Format.JSONL) {
        format.print(summary, name);
      }
      return Exit.of(summary.verdict());
    }
  }
}
