package dev.lockstep.model.result;

import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Shortens long values to the parts that people need to see. An ellipsis marks what is cut. */
public final class Excerpts {
  private static final int MAX_CHARS = 120;
  private static final int CONTEXT = MAX_CHARS / 3;

  private Excerpts() {}

  /** The surroundings of the first and of the last place in which a text differs from another. */
  public static @Nullable String against(@Nullable String text, @Nullable String other) {
    if (text == null || other == null || text.equals(other)) {
      return start(text);
    }
    int first = StringUtils.indexOfDifference(text, other);
    int from = first < MAX_CHARS ? 0 : first - CONTEXT;
    int sharedEnd =
        Math.max(
            0,
            StringUtils.indexOfDifference(StringUtils.reverse(text), StringUtils.reverse(other)));
    // Both texts are cut alike, so that an excerpt differs only where they do.
    boolean farApart =
        Math.min(text.length(), other.length()) - sharedEnd - CONTEXT > from + MAX_CHARS;
    int last = text.length() - sharedEnd;
    return (from > 0 ? "…" : "")
        + part(text, from, from + MAX_CHARS)
        + (farApart ? part(text, last - CONTEXT, last + CONTEXT) : "");
  }

  public static @Nullable String start(@Nullable String text) {
    return text == null ? null : part(text, 0, MAX_CHARS);
  }

  private static String part(String text, int from, int to) {
    int end = whole(text, Math.min(text.length(), to));
    return text.substring(whole(text, from), end) + (end < text.length() ? "…" : "");
  }

  /** The place, or the one before it if it would split a character. */
  private static int whole(String text, int at) {
    return at > 0 && at < text.length() && Character.isLowSurrogate(text.charAt(at)) ? at - 1 : at;
  }
}
