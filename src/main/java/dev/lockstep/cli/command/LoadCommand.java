package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.Main;
import dev.lockstep.cli.option.BillingOption;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.option.FlinkOption;
import dev.lockstep.cli.option.FormatOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "load",
    description =
        "Load new ranges of keys into BigQuery, each row once, and check what was loaded.")
public final class LoadCommand {
  @ParentCommand @Nullable Main main;

  /** The arguments that all three take. */
  static final class Arguments {
    @Mixin ConfigArgument config = new ConfigArgument();
    @Mixin FormatOption format = new FormatOption();
    @Mixin FlinkOption flink = new FlinkOption();
    @Mixin BillingOption billing = new BillingOption();

    @Option(
        names = "--tablenames",
        arity = "1..*",
        paramLabel = "TABLE",
        description = "Only these of the config's tables.")
    List<String> only = new ArrayList<>();
  }

  @Command(
      name = "run",
      description = "Load the keys above each table's mark, and rows that came late behind it.")
  int run(@Mixin Arguments arguments) {
    try (LoadSession session = new LoadSession(arguments, requireNonNull(main).debug)) {
      return session.load(
          loader -> {
            loader.settle();
            loader.reviewSome();
            loader.orderNew();
          });
    }
  }

  @Command(
      name = "check",
      description = "Settle the jobs that are pending, and retry those that failed.")
  int check(@Mixin Arguments arguments) {
    try (LoadSession session = new LoadSession(arguments, requireNonNull(main).debug)) {
      return session.load(loader -> {});
    }
  }

  @Command(
      name = "sync",
      description = "Compare the loaded ranges with the source, by their counts and keys.")
  int sync(
      @Mixin Arguments arguments,
      @Option(names = "--checksum", description = "Compare every column.") boolean checksum,
      @Option(
              names = "--repair",
              description = "Replace the ranges that differ, in one transaction for each table.")
          boolean repair) {
    try (LoadSession session = new LoadSession(arguments, requireNonNull(main).debug)) {
      return session.sync(checksum, repair);
    }
  }
}
