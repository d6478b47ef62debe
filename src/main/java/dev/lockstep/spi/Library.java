package dev.lockstep.spi;

import dev.lockstep.model.LockstepException;

/**
 * A driver that Lockstep may have been installed without.
 *
 * @param addon what {@code lockstep drivers add} takes to fetch it
 * @param artifact its Maven coordinates, for a program that uses the Java library
 */
public record Library(String addon, String className, String artifact) {
  /** Names the folder whose jars {@code bin/lockstep} puts on the class path. */
  public static final String FOLDER = "lockstep.drivers";

  /** One that is fetched by its coordinates. */
  public Library(String className, String artifact) {
    this(artifact, className, artifact);
  }

  public static boolean isPresent(String className) {
    return Library.class.getClassLoader().getResource(className.replace('.', '/') + ".class")
        != null;
  }

  /** Fails, with the way to add it, unless it is there. */
  public void require(String neededBy) {
    if (!isPresent(className)) {
      throw new LockstepException(
          neededBy + " needs a library that is not installed. " + howToAdd(addon, artifact));
    }
  }

  public static String howToAdd(String addon, String artifact) {
    return System.getProperty(FOLDER) == null
        ? "Put " + artifact + " on the class path"
        : "Add it with: lockstep drivers add " + addon;
  }
}
