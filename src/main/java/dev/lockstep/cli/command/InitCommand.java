package dev.lockstep.cli.command;

import dev.lockstep.addon.Installation;
import dev.lockstep.cli.ExitStatus;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.draft.ConfigDraft;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description =
        "Print a config for two databases, drafted from what they hold. It changes nothing.")
public final class InitCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "SOURCE_URL", description = "The database that is right.")
  String source = "";

  @Parameters(index = "1", paramLabel = "TARGET_URL", description = "Its copy.")
  String target = "";

  @Override
  public Integer call() {
    Endpoint from = Endpoint.parse(source);
    Endpoint to = Endpoint.parse(target);
    if (from.isFile() || to.isFile()) {
      throw new LockstepException(
          "init drafts a config for two databases. Compare a file with lockstep diff");
    }
    try (Stores stores = Stores.open(from, to, 2)) {
      ConfigDraft.of(
              from,
              to,
              stores,
              Installation.home().resolve("docs/config.schema.json").toAbsolutePath().normalize())
          .forEach(System.out::println);
    }
    return ExitStatus.SAME;
  }
}
