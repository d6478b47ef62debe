package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.Main;
import dev.lockstep.cli.option.BillingOption;
import dev.lockstep.cli.option.DiffMethodOptions;
import dev.lockstep.cli.option.FlinkOption;
import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.cli.option.TimeOptions;
import dev.lockstep.cli.option.ToleranceOptions;
import dev.lockstep.cli.output.DiffOutput;
import dev.lockstep.cli.output.DiffTerminal;
import dev.lockstep.cli.output.QueryPrompt;
import dev.lockstep.diff.DiffRun;
import dev.lockstep.diff.DifferenceCollector;
import dev.lockstep.job.DiffJob;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.spi.CommandBillingBudget;
import dev.lockstep.spi.Stores;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** What the commands that compare tables once have in common. */
abstract class ComparingCommand implements Callable<Integer> {
  static final String TABLES = "lockstep ${COMMAND-NAME} [OPTIONS] URL TABLE [URL] TABLE";
  static final String FILE =
      "   or: lockstep ${COMMAND-NAME} [OPTIONS] URL TABLE FILE.csv|FILE.parquet";
  static final String CONFIG = "   or: lockstep ${COMMAND-NAME} [OPTIONS] CONFIG";

  @Mixin TableArguments tables = new TableArguments();
  @Mixin TimeOptions times = new TimeOptions();
  @Mixin ToleranceOptions leeway = new ToleranceOptions();
  @Mixin DiffMethodOptions method = new DiffMethodOptions();
  @Mixin BillingOption billing = new BillingOption();
  @Mixin FlinkOption flink = new FlinkOption();

  @Option(
      names = {"-v", "--verbose"},
      description = "Say what is compared, and how.")
  boolean verbose;

  @Option(
      names = {"-i", "--interactive"},
      description = "Show each query's plan, and ask before running it.")
  boolean interactive;

  @Option(names = "--dry-run", description = "Print the SQL, and run none of it.")
  boolean dryRun;

  @Spec CommandLine.Model.@Nullable CommandSpec spec;
  @ParentCommand @Nullable Main main;

  private @Nullable CommandBillingBudget commandBudget;
  private @Nullable ShutdownCancellation cancellation;

  abstract int run() throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    try (ShutdownCancellation onShutdown = new ShutdownCancellation()) {
      cancellation = onShutdown;
      return run();
    }
  }

  /** {@code defaults} count where neither a flag nor the config gives a tolerance. */
  final TableArguments.Request request(ComparisonRules defaults) {
    TableArguments.Request request = tables.resolve(requireNonNull(spec));
    return request.allowing(leeway.toRules(request), defaults);
  }

  final boolean isDebugging() {
    return requireNonNull(main).debug;
  }

  /** All of a command's queries share it. */
  final CommandBillingBudget commandBudget() {
    if (commandBudget == null) {
      commandBudget = new CommandBillingBudget(billing.most());
    }
    return commandBudget;
  }

  final Stores open(TableArguments.Request request) {
    Stores stores =
        Stores.open(
                request.source(),
                request.target(),
                method.toOptions(request, interactive).threads() + 1)
            .spendingFrom(commandBudget());
    requireNonNull(cancellation).add(stores);
    if (interactive || isDebugging()) {
      Stream.of(Side.values())
          .forEach(side -> stores.on(side).observe(new QueryPrompt(side, interactive)));
    }
    return stores;
  }

  final DiffTerminal terminal(DiffOutput output, List<? extends DifferenceCollector> collectors) {
    return new DiffTerminal(output, collectors, verbose || isDebugging(), isDebugging());
  }

  /** The stores must have been rewound. */
  final DiffSummary compare(TableArguments.Request request, DiffRun run) {
    return run.compare(
        times.aged(request, run::startedAt, tables.updateColumn), request.heartbeat());
  }

  final DiffRun newRun(TableArguments.Request request, Stores stores, DiffTerminal terminal) {
    DiffRun run = new DiffRun(stores, method.toOptions(request, interactive), terminal);
    if (flink.isCluster() && !dryRun) {
      if (interactive) {
        throw new LockstepException(
            "a cluster cannot ask before each query. Leave out --interactive");
      }
      run.on(new DiffJob(flink.cluster(), request.source(), request.target()));
    }
    return run;
  }
}
