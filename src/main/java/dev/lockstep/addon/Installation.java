package dev.lockstep.addon;

import dev.lockstep.spi.Library;
import java.nio.file.Path;

/** Where {@code bin/lockstep} says that Lockstep's own files are. */
public final class Installation {
  private Installation() {}

  /** The checkout, or the unpacked archive. */
  public static Path home() {
    return Path.of(System.getProperty("lockstep.home", "."));
  }

  /** The folder whose jars are on the class path. */
  public static Path drivers() {
    return Path.of(System.getProperty(Library.FOLDER, home().resolve("drivers").toString()));
  }
}
