package dev.lockstep.model.result;

import java.io.Serializable;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether one of the target's sequences is ready for the application's inserts.
 *
 * @param columns the watched ones that it feeds, each with its table
 * @param next the value that it may give next
 * @param taken the last of its coming values that a row has, or that the source has handed out
 * @param problem why it is behind or cannot be read, as a sentence with both values
 */
public record SequenceState(
    String sequence,
    List<String> columns,
    Standing standing,
    @Nullable BigInteger next,
    @Nullable BigInteger taken,
    @Nullable String problem)
    implements Serializable {
  public enum Standing {
    AHEAD,
    BEHIND,
    UNREADABLE
  }
}
