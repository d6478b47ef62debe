package dev.lockstep.model.result;

/** Why the target is believed to have had its chance to apply a change. */
public enum Evidence {
  /** Replication showed that it had passed the change. */
  BARRIER,
  /** The streams showed that the pipeline had gone on past the change. */
  OVERTAKEN,
  /** The longest time that a change may take went by. */
  TIMEOUT
}
