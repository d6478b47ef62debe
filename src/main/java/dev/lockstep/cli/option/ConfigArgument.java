package dev.lockstep.cli.option;

import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** The argument of the commands that work on a watch. */
public final class ConfigArgument {
  @Parameters(index = "0", paramLabel = "CONFIG", description = "The config file.")
  Path file = Path.of("");

  public Config read() {
    return ConfigFile.read(file, System::getenv);
  }
}
