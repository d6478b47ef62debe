package dev.lockstep.model.result;

/** What {@code watch} can say of a table, or of all of them. */
public enum Verdict {
  IN_SYNC,
  DRIFTED,
  UNKNOWN
}
