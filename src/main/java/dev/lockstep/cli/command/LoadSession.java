package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.output.Console;
import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.job.LoadJob;
import dev.lockstep.load.LoadReporter;
import dev.lockstep.load.LoadSync;
import dev.lockstep.load.TableLoader;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.Pairing;
import dev.lockstep.spi.CommandBillingBudget;
import dev.lockstep.watch.load.LoadContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * One {@code load} command's way through its tables. A table that fails does not hold up the
 * others.
 */
final class LoadSession implements AutoCloseable {
  private final LoadCommand.Arguments arguments;
  private final boolean debug;
  private final Config config;
  private final CommandBillingBudget commandBudget;
  private final LoadContext loads;
  private final List<StateDirectory.Claim> locks = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();

  LoadSession(LoadCommand.Arguments arguments, boolean debug) {
    this.arguments = arguments;
    this.debug = debug;
    this.config = arguments.config.read();
    this.commandBudget = new CommandBillingBudget(arguments.billing.most());
    this.loads = new LoadContext(config, commandBudget);
    loads.caveats().forEach(caveat -> Console.note("note: " + caveat));
  }

  /** Has each table's jobs ordered, and then sends all that are pending. */
  int load(Consumer<TableLoader> order) {
    Consumer<List<TableLoader.PendingUpload>> job =
        arguments.flink.isCluster()
            ? LoadJob.on(arguments.flink.cluster(), config)
            : uploads -> LoadJob.run(config, uploads, arguments.flink.folder());
    Map<TableLoader, LoadReporter> tables = new LinkedHashMap<>();
    forEachTable(
        loader -> {
          tables.put(loader, new LoadReporter(loader));
          order.accept(loader);
        });
    TableLoader.finish(
        List.copyOf(tables.keySet()),
        uploads -> {
          Console.note("sending " + uploads.size() + (uploads.size() == 1 ? " range" : " ranges"));
          job.accept(uploads);
        });
    tables.forEach(
        (loader, reports) -> {
          reports.news().forEach(this::print);
          print(reports.progress());
          loader.trouble().ifPresent(why -> fail(new LockstepException(why)));
        });
    return failures.isEmpty() ? ExitStatus.SAME : ExitStatus.NO_VERDICT;
  }

  int sync(boolean values, boolean repair) {
    List<DiffSummary.Table> counts = new ArrayList<>();
    forEachTable(
        loader -> {
          loader.settle();
          LoadSync sync = new LoadSync(loader, values);
          if (repair) {
            sync.repair();
          }
          sync.reports().forEach(this::print);
          counts.add(sync.counts());
          failures.addAll(sync.notCompared());
          if (sync.isBehind()) {
            Console.note(
                "note: "
                    + loader.pair().source()
                    + " has newer keys than those loaded, which are not compared");
          }
        });
    DiffSummary summary =
        new DiffSummary(counts, List.of(), failures).billed(commandBudget.spent());
    print(summary);
    return ExitStatus.of(summary.verdict());
  }

  /** Tables are locked in one order, so that two commands do not wait for each other. */
  private void forEachTable(Consumer<TableLoader> step) {
    Pairing pairing = loads.pairing();
    if (arguments.only.isEmpty()) {
      pairing.problems().forEach(problem -> fail(new LockstepException(problem)));
    }
    for (TablePair pair :
        chosen(pairing.pairs(), pairing.problems()).stream()
            .sorted(Comparator.comparing(each -> each.target().name()))
            .toList()) {
      try {
        locks.add(loads.lock(pair));
        step.accept(loads.loader(pair));
      } catch (LockstepException failure) {
        fail(failure);
      }
    }
  }

  private List<TablePair> chosen(List<TablePair> pairs, List<String> problems) {
    return arguments.only.isEmpty()
        ? pairs
        : arguments.only.stream()
            .flatMap(
                name -> {
                  List<TablePair> named =
                      NameMatching.matching(
                          name,
                          pairs,
                          pair ->
                              name.contains(".") ? pair.source().toString() : pair.source().name());
                  if (named.isEmpty()) {
                    problems.forEach(Console::error);
                    throw new LockstepException(
                        "the config loads no table " + name + ". Check --tablenames");
                  }
                  return named.stream();
                })
            .distinct()
            .toList();
  }

  private void fail(LockstepException failure) {
    Console.failure(failure, debug);
    failures.add(Console.safe(failure.getMessage()));
  }

  private void print(OutputRecord event) {
    System.out.println(arguments.format.chosen.render(event, config.name()));
  }

  @Override
  public void close() {
    try (loads) {
      locks.forEach(StateDirectory.Claim::close);
    }
  }
}
