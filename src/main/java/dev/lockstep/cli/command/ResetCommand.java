package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.output.Console;
import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.model.LockstepException;
import dev.lockstep.watch.WatchReset;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "reset",
    description = "Remove the slots, publications and state that watch created.")
public final class ResetCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();

  @Option(names = "--yes", description = "Go ahead. Nothing is removed without it.")
  boolean confirmed;

  @Option(
      names = "--forget",
      description = "Remove the state even if something that it records is left behind.")
  boolean forget;

  @Override
  public Integer call() {
    Config config = argument.read();
    StateDirectory state = config.state();
    if (!confirmed) {
      throw new LockstepException(
          "reset removes the slots and publications of '%s' on both sides, and its findings and checkpoints in %s. Add --yes to go ahead"
              .formatted(config.name(), state.root()));
    }
    List<String> left = new WatchReset(config, System.out::println).run(forget);
    left.forEach(Console::error);
    if (!left.isEmpty() && !forget) {
      Console.error(
          "the state is kept, so that reset can be run again. Give --forget to remove it all the"
              + " same");
    }
    return left.isEmpty() ? ExitStatus.SAME : ExitStatus.NO_VERDICT;
  }
}
