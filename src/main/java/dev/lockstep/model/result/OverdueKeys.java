package dev.lockstep.model.result;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a table whose changes have been on their way for longer than {@code max-lag}.
 *
 * @param count how many are known; a very long stall has more
 */
public record OverdueKeys(long count, List<Entry> oldest) implements Serializable {
  public static final OverdueKeys NONE = new OverdueKeys(0, List.of());

  /** A key as findings name it, and its age. */
  public record Entry(Map<String, @Nullable String> key, long seconds) implements Serializable {}
}
