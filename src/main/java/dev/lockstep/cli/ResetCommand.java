package dev.lockstep.cli;

import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.job.Footprint;
import dev.lockstep.ledger.Ledger;
import dev.lockstep.model.LockstepException;
import dev.lockstep.spi.Stores;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "reset",
    description = "Remove the slots, publications and state that watch created.")
final class ResetCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();

  @Option(names = "--yes", description = "Go ahead. Nothing is removed without it.")
  boolean confirmed;

  @Override
  public Integer call() {
    Config config = argument.read();
    StateDirectory state = config.state();
    if (!confirmed) {
      throw new LockstepException(
          "reset removes the slots and publications of '%s' on both sides, and its findings and checkpoints in %s. Add --yes to go ahead"
              .formatted(config.name(), state.root()));
    }
    try (StateDirectory.Claim unused = state.claim();
        Stores stores = Stores.open(config.source(), config.target(), 1)) {
      // Opening the ledger refuses another watch's state.
      Ledger.open(state.ledger(), config.name()).close();
      new Footprint(config, stores, System.out::println).remove();
      state.erase();
      System.out.println("removed the state in " + state.root());
    }
    return Exit.SAME;
  }
}
