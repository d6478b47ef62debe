package dev.lockstep.model.result;

/** Why the target is believed to have had its chance to apply a change. */
public enum Evidence {
  /** Replication showed that it had passed the change. */
  BARRIER,
  /** {@code max-lag} went by. */
  TIMEOUT
}
