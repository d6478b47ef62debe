package dev.lockstep.model.result;

import java.io.Serializable;

/**
 * Why a watch has no verdict. Scripts go by the code, which is stable, and people read the text.
 */
public record Reason(Code code, String text) implements Serializable {
  /** Records and ledgers hold these names, so they only grow. */
  public enum Code {
    NOT_RUNNING,
    NOT_REPORTING,
    STARTING,
    CONFIG_CHANGED,
    SCOPE_CHANGED,
    OVERLOADED,
    LEDGER_UNAVAILABLE,
    KAFKA_UNAVAILABLE,
    DATABASE_ERROR,
    STREAM_STARTING,
    STREAM_INTERRUPTED,
    STREAM_BEHIND,
    INITIAL_COPY,
    LOAD_BLOCKED,
    BARRIER_UNAVAILABLE,
    REPLICATION_LAGGING,
    TABLE_MISSING,
    TABLE_NOT_COMPARABLE,
    COLUMN_MISSING,
    COLUMN_NOT_COMPARABLE,
    WAITING_TO_SWEEP,
    SWEEPING,
    ROWS_UNLISTED,
    KEYS_UNJUDGED,
    SETTLING_DOUBTS,
    REQUEST_PENDING,
    /** That of a record which another release wrote, with no code or one that is not known. */
    OTHER;

    public Reason saying(String text) {
      return new Reason(this, text);
    }
  }

  public static final Reason STARTING = Code.STARTING.saying("starting");

  @Override
  public String toString() {
    return text;
  }
}
