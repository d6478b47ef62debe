package dev.lockstep.connector.postgres;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import java.util.stream.Stream;

/** Reads {@code synchronous_standby_names}. */
final class SynchronousStandbys {
  private SynchronousStandbys() {}

  /**
   * Refuses a setting under which the stream would count as a standby. The application's commits
   * would then wait for Lockstep's checkpoints.
   */
  static void requireLeftOut(Side side, String setting) {
    if (Stream.of(setting.split("[\\s,()\"]+"))
        .anyMatch(
            name -> name.equals("*") || name.equalsIgnoreCase(PostgresDriver.APPLICATION_NAME))) {
      throw new LockstepException(
          ("the %s has synchronous_standby_names = '%s', so Lockstep's stream would become a"
                  + " synchronous standby and hold up commits. List the real standbys by name")
              .formatted(side, setting));
    }
  }
}
