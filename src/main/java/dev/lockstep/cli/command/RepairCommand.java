package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.cli.output.Console;
import dev.lockstep.cli.output.DiffOutput;
import dev.lockstep.cli.output.DiffTerminal;
import dev.lockstep.cli.output.RepairTerminal;
import dev.lockstep.cli.output.SqlScriptPrinter;
import dev.lockstep.config.Config;
import dev.lockstep.diff.lag.ReplicationWait;
import dev.lockstep.diff.repair.Repair;
import dev.lockstep.diff.repair.RepairCandidates;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.report.TextRecords;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.WatchClient;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "repair",
    description = "Print the SQL that makes the target match, or with --apply run it.",
    sortOptions = false,
    customSynopsis = {ComparingCommand.TABLES, ComparingCommand.FILE, ComparingCommand.CONFIG})
public final class RepairCommand extends ComparingCommand {
  @Option(names = "--apply", description = "Run the statements, and then compare again.")
  boolean apply;

  @Option(
      names = "--findings",
      description =
          "Take the keys from the open findings of the config's watch, in place of a diff.")
  boolean findings;

  @Option(
      names = "--replication-is-dead",
      description =
          "Do not wait for replication. If it ever resumes, it may fail on the repaired rows.")
  boolean replicationIsDead;

  @Option(
      names = "--fire-triggers",
      description = "Let the target's triggers fire, which they do not for replication.")
  boolean fireTriggers;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "With --findings, how long to wait for the watch's verdict (default: 10m).")
  Duration timeout = Duration.ofMinutes(10);

  @Option(
      names = "--sequences",
      description = "Move on the target's sequences that are behind, in place of mending rows.")
  boolean sequences;

  @Option(
      names = "--headroom",
      paramLabel = "N",
      description = "With --sequences, leave room for so many more values of each on the source.")
  @Nullable Long headroom;

  @Override
  int run() throws InterruptedException {
    if (replicationIsDead) {
      method.maxLag = Duration.ZERO;
    }
    TableArguments.Request request = request(ComparisonRules.NONE);
    if (sequences ? findings || (apply && dryRun) : headroom != null) {
      throw new LockstepException(
          sequences
              ? "--sequences goes with neither --findings nor --apply --dry-run"
              : "--headroom needs --sequences");
    } else if (headroom != null && headroom < 0) {
      throw new LockstepException(
          "--headroom may not be negative, as a sequence is never moved back");
    } else if (sequences) {
      try (Stores stores = open(request)) {
        return SequenceRepair.run(
            stores,
            TablePlanner.plan(stores, request.tables(), request.heartbeat()),
            requireNonNullElse(headroom, 0L),
            apply,
            verbose);
      }
    }
    requireRepairable(request);
    return findings ? fromFindings(request) : fromDiff(request);
  }

  private void requireRepairable(TableArguments.Request request) {
    if (findings
        && (method.limit != Long.MAX_VALUE || times.minAge != null || times.maxAge != null)) {
      throw new LockstepException(
          "--findings takes every open finding, so it goes with no --limit and no age");
    }
    Config config = request.config();
    String problem =
        apply && dryRun
            ? "--apply and --dry-run do not go together. Keep one"
            : findings && config == null
                ? "--findings needs the config of a watch, in place of the tables"
                : request.target().isFile() || times.targetSnapshot != null
                    ? "a file or a snapshot cannot be repaired. Give the table to mend as the"
                        + " target"
                    : leeway.derivesColumns()
                        ? "repair copies values as they are stored, so it takes no --custom-eq or"
                            + " KLL columns. Use --ignore"
                        : config != null && !config.hasOtherTarget()
                            ? "the target is a copy that Lockstep loads, range by range. Use"
                                + " lockstep load sync --repair"
                            : !request.values() && (!apply || verbose)
                                ? "the statements hold values, and the config has values: false."
                                    + " Give --apply, without --verbose"
                                : null;
    if (problem != null) {
      throw new LockstepException(problem);
    }
  }

  private int fromDiff(TableArguments.Request request) throws InterruptedException {
    RepairCandidates suspects = new RepairCandidates();
    DiffTerminal terminal = terminal(new DiffOutput.Silent(), List.of(suspects));
    DiffSummary before = diff(request, terminal);
    if (terminal.hasFailed()) {
      Console.error("nothing was repaired, as the comparison did not end");
      return ExitStatus.NO_VERDICT;
    }
    if (suspects.isEmpty()) {
      return ExitStatus.of(before.verdict());
    }
    if (apply && terminal.isLagging()) {
      throw replicationIsBehind();
    }
    // The stores of a diff may go on reading as of its start.
    try (Stores stores = rewound(request)) {
      mend(request, stores, Pairing.of(stores, request.tables(), request.heartbeat()), suspects);
    }
    if (!apply) {
      return ExitStatus.DIFFERENT;
    }
    Console.note("comparing again");
    return ExitStatus.of(
        diff(
                request,
                terminal(
                    new DiffOutput.Silent(),
                    List.of(new RepairTerminal.Leftovers(request.values()))))
            .verdict());
  }

  private DiffSummary diff(TableArguments.Request request, DiffTerminal terminal)
      throws InterruptedException {
    try (Stores stores = rewound(request)) {
      DiffSummary summary = compare(request, newRun(request, stores, terminal));
      new DiffOutput.Silent().summary(summary);
      return summary;
    }
  }

  private static LockstepException replicationIsBehind() {
    return new LockstepException(
        "nothing was repaired, as replication is behind and would fail on a row that was mended"
            + " before it came. Let it catch up, or raise --max-lag. If it will never run again,"
            + " give --replication-is-dead");
  }

  /** The findings may not be all that differs, so only the watch can say that nothing does. */
  private int fromFindings(TableArguments.Request request) throws InterruptedException {
    try (WatchClient watch = new WatchClient(requireNonNull(request.config()));
        Stores stores = rewound(request)) {
      RepairCandidates suspects = new RepairCandidates();
      Pairing pairing = TablePlanner.plan(stores, request.tables(), request.heartbeat());
      WatchStatus status = watch.status();
      long unmendable =
          status.total(TableStatus::unlisted)
              + suspects.addFindings(stores, pairing, watch::openFindings);
      if (unmendable > 0) {
        Console.note(
            "note: "
                + unmendable
                + " of the watch's differences name no key. Leave --findings out to mend those that"
                + " are of rows");
      }
      if (suspects.isEmpty()) {
        Console.note(
            "no open finding names a row. The watch says: "
                + TextRecords.write(status).lines().findFirst().orElse(""));
        return apply ? verdictOf(watch) : ExitStatus.of(status.verdict());
      }
      long differing =
          mend(request, stores, pairing, suspects).stream().mapToLong(Repair::stillDiffering).sum();
      Console.note("keys of the findings that differ now: " + differing);
      return differing + unmendable > 0 ? ExitStatus.DIFFERENT : verdictOf(watch);
    }
  }

  private int verdictOf(WatchClient watch) throws InterruptedException {
    WatchStatus status = watch.cutover(timeout, WatchClient.AFTER_DRIFT, Console::note);
    if (status.verdict() == Verdict.UNKNOWN) {
      Console.error("the watch cannot vouch for the other rows: " + status.reason());
    } else {
      Console.note(
          "the watch now says: " + TextRecords.write(status).lines().findFirst().orElse(""));
    }
    return ExitStatus.of(status.verdict());
  }

  @CanIgnoreReturnValue
  private List<Repair> mend(
      TableArguments.Request request, Stores stores, Pairing pairing, RepairCandidates suspects) {
    suspects.requireOwnTargets(pairing);
    if (!apply && suspects.targetServers().size() > 1) {
      throw new LockstepException(
          "rows differ on several of the target's servers, and one script could be run on the wrong"
              + " one. Give --apply, or a config with the tables of one server");
    }
    return suspects.targetServers().stream()
        .map(server -> mend(request, stores, suspects, server))
        .toList();
  }

  private Repair mend(
      TableArguments.Request request, Stores stores, RepairCandidates suspects, int server) {
    if (!apply && !request.target().shards().isEmpty()) {
      SqlScriptPrinter.comment("on " + request.target().servers().get(server));
    }
    RepairTerminal terminal =
        new RepairTerminal(
            !apply || verbose,
            request.values(),
            stores.only(Side.TARGET, server).writable(Side.TARGET).writeOperations().settings());
    Repair repair = new Repair(stores, suspects, server, fireTriggers, terminal);
    if (apply
        && !replicationIsDead
        && !repair.awaitReplication(new ReplicationWait(stores, repairLag(request)))) {
      throw replicationIsBehind();
    }
    try {
      if (apply) {
        repair.apply();
      } else {
        repair.plan();
      }
    } finally {
      System.out.flush();
      terminal.end(apply);
    }
    return repair;
  }

  /** Even healthy replication takes a moment to confirm a position. */
  private Duration repairLag(TableArguments.Request request) {
    return ObjectUtils.max(method.maxLag(request), Duration.ofSeconds(2));
  }

  private Stores rewound(TableArguments.Request request) {
    Stores stores = open(request);
    try {
      times.rewind(request, stores);
      return stores;
    } catch (RuntimeException failure) {
      stores.close();
      throw failure;
    }
  }
}
