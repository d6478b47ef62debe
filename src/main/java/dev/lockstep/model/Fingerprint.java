package dev.lockstep.model;

/** How a sweep learns whether a range differs. */
public enum Fingerprint {
  /** Two databases of one engine each sum their hashes of the rows as stored. */
  NATIVE,
  /** Any two databases each sum a hash of one canonical text. */
  PORTABLE,
  /** The rows are read and compared in the worker. */
  STREAMED,
  /** The one database that holds both tables finds the rows that have no twin. */
  JOIN
}
