package dev.lockstep.model;

/** How a sweep learns whether a range differs. */
public enum Fingerprint {
  /** Each database sums its own hash of the rows. */
  NATIVE,
  /** The rows are read and compared in the worker. */
  STREAMED
}
