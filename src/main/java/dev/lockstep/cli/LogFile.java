package dev.lockstep.cli;

import dev.lockstep.cli.output.Console;
import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.logging.FileHandler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Sends Lockstep's changes of state, and the libraries' warnings, to a file. */
public final class LogFile {
  private static final int FILE_BYTES = 10 << 20;
  private static final int FILES = 3;

  /** Held here because a logger that nobody holds loses its level. */
  private static final Logger OWN = Logger.getLogger("dev.lockstep");

  private LogFile() {}

  public static void to(Path file, boolean detailed) {
    System.setProperty(
        "java.util.logging.SimpleFormatter.format", "%1$tF %1$tT.%1$tL %4$s %3$s: %5$s%6$s%n");
    try {
      FileHandler handler =
          new FileHandler(file.toString().replace("%", "%%"), FILE_BYTES, FILES, true);
      handler.setFormatter(
          new SimpleFormatter() {
            @Override
            public String format(LogRecord entry) {
              return Console.withheldIfAsked(super.format(entry)).stripTrailing()
                  + System.lineSeparator();
            }
          });
      Logger root = Logger.getLogger("");
      root.setLevel(detailed ? Level.INFO : Level.WARNING);
      root.addHandler(handler);
      OWN.setLevel(Level.INFO);
    } catch (IOException failure) {
      throw new LockstepException(
          "cannot write the log " + file + " (" + failure + "). Check the folder's permissions",
          failure);
    }
  }
}
