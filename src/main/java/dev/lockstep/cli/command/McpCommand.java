package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.mcp.StdioServer;
import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "mcp",
    description =
        "Serve these configs to a coding agent, by the Model Context Protocol on standard input and"
            + " output. It only reads.")
public final class McpCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "CONFIG",
      description = "A config file. No other database can be reached.")
  List<Path> files = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    Map<String, Config> configs = new LinkedHashMap<>();
    for (Path file : files) {
      Config config = ConfigFile.read(file, System::getenv);
      if (configs.put(config.name(), config) != null) {
        throw new LockstepException("two configs have the name " + config.name() + ". Rename one");
      }
    }
    PrintStream protocol = System.out;
    // A line that some library prints would break the protocol.
    System.setOut(System.err);
    StdioServer.serve(configs, System.in, protocol);
    return ExitStatus.SAME;
  }
}
