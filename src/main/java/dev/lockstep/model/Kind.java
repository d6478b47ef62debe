package dev.lockstep.model;

/**
 * What a column's values mean. Values travel as text that keeps every digit: ISO dates and times
 * (in UTC, with {@code +00}, where they have a zone), binary as {@code \x} and hex, arrays in
 * braces.
 */
public enum Kind {
  BOOLEAN,
  INTEGER,
  DECIMAL,
  FLOAT,
  TEXT,
  /** Text that is padded with spaces to a fixed length. */
  CHAR,
  BINARY,
  UUID,
  JSON,
  DATE,
  TIME,
  TIMESTAMP,
  TIMESTAMP_WITH_ZONE,
  /** Known only by the text that the store prints. */
  OTHER
}
