package dev.lockstep.compare;

import org.jspecify.annotations.Nullable;

/**
 * The text of a column whose equality the user has defined in SQL. The database puts its ruling
 * before the value: {@link #EQUAL} or {@link #UNEQUAL}, and then {@link #VALUE} and the value
 * unless that is NULL.
 */
public final class CustomEqualityResult {
  public static final String EQUAL = "y";
  public static final String UNEQUAL = "n";
  public static final String VALUE = "=";

  private CustomEqualityResult() {}

  static boolean holds(@Nullable String text) {
    return text != null && text.startsWith(EQUAL);
  }

  static @Nullable String value(@Nullable String text) {
    return text == null || text.length() == 1 ? null : text.substring(2);
  }
}
