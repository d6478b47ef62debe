package dev.lockstep.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of one side's table count.
 *
 * @param where a condition that the user wrote, in the store's own SQL
 */
public record Filter(@Nullable String where, @Nullable Window window) implements Serializable {
  public static final Filter NONE = new Filter(null, null);

  /** The rows whose column lies from one time up to but not including another, in epoch millis. */
  public record Window(String column, @Nullable Long from, @Nullable Long before)
      implements Serializable {}

  public Filter within(Window newWindow) {
    return new Filter(where, newWindow);
  }
}
