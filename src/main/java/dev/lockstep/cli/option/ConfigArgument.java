package dev.lockstep.cli.option;

import dev.lockstep.cli.output.Console;
import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** The argument of the commands that work on a watch. */
public final class ConfigArgument {
  @Parameters(index = "0", paramLabel = "CONFIG", description = "The config file.")
  Path file = Path.of("");

  public Config read() {
    return read(file);
  }

  /** Also has the command's messages keep to the config's {@code values}. */
  static Config read(Path file) {
    Config config = ConfigFile.read(file, System::getenv);
    Console.showValues(config.values());
    return config;
  }
}
