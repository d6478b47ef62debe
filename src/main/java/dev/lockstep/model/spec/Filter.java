package dev.lockstep.model.spec;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of one side's table count.
 *
 * @param where a condition that the user wrote, in the store's own SQL
 * @param softDelete a column that marks rows as deleted
 */
public record Filter(@Nullable String where, @Nullable Window window, @Nullable String softDelete)
    implements Serializable {
  public static final Filter NONE = new Filter(null, null);

  /**
   * The rows whose column lies from one time up to but not including another, in epoch millis.
   *
   * @param horizon a row with a later time is not young, but wrong
   */
  public record Window(
      String column, @Nullable Long from, @Nullable Long before, @Nullable Long horizon)
      implements Serializable {
    public Window(String column, @Nullable Long from, @Nullable Long before) {
      this(column, from, before, null);
    }
  }

  public Filter(@Nullable String where, @Nullable Window window) {
    this(where, window, null);
  }

  public Filter within(@Nullable Window newWindow) {
    return new Filter(where, newWindow, softDelete);
  }

  public Filter deletedBy(@Nullable String column) {
    return new Filter(where, window, column);
  }
}
