package dev.lockstep.api;

import java.util.List;

/**
 * The result of a diff.
 *
 * @param sourceRows those that were compared
 * @param changed the keys that are duplicates are among them
 * @param notCompared what was left out, and why
 * @param notes what is worth knowing of how it was compared
 */
public record Summary(
    Verdict verdict,
    long sourceRows,
    long targetRows,
    long missing,
    long extra,
    long changed,
    List<String> notCompared,
    List<String> notes) {
  /** What the diff showed. */
  public enum Verdict {
    /** Everything was compared, and nothing differs. */
    EQUAL,
    /** Something differs, whether or not everything was compared. */
    DIFFERENT,
    /** No difference was found, but not everything was compared. */
    INCOMPLETE
  }
}
