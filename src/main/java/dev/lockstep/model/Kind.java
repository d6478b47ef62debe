package dev.lockstep.model;

import java.util.UUID;

/**
 * What a column's values mean. Values travel as text that keeps every digit, in one form for every
 * store: ISO dates and times without trailing zeros (in UTC, with {@code +00}, where they have a
 * zone; {@code BC} last), binary as {@code \x} and hex, arrays in braces, composites in brackets.
 */
public enum Kind {
  BOOLEAN,
  INTEGER,
  DECIMAL,
  /** A decimal with a dollar sign and separators. */
  MONEY,
  FLOAT,
  /** A string of zeros and ones. */
  BITS,
  TEXT,
  /** Text that is padded with spaces to a fixed length. */
  CHAR,
  /** Labels joined by commas, in no order. */
  SET,
  BINARY,
  UUID,
  JSON,
  /** Records and arrays, written as JSON. Beside another such column, its arrays have no order. */
  NESTED,
  DATE,
  TIME,
  TIMESTAMP,
  TIMESTAMP_WITH_ZONE,
  /** Months, days and a time, none of which converts into another. */
  INTERVAL,
  COMPOSITE,
  /**
   * A geometry, as WKB or extended WKB in hex or as WKT. {@code SRID=n;} may come first, and then
   * {@code \x}.
   */
  SHAPE,
  /** A field of a file that has no types. It means what the other side's column means. */
  UNTYPED,
  /** Known only by the text that the store prints. */
  OTHER,
  /** In a form that is the store's own, so that only the same type can be compared with it. */
  OPAQUE;

  /** In a text whose stored bytes are not valid in their charset, it comes before their hex. */
  public static final String INVALID_TEXT = "\uFFFD\0";

  public boolean isString() {
    return this == TEXT || this == CHAR;
  }

  public boolean isMoment() {
    return this == DATE || this == TIMESTAMP || this == TIMESTAMP_WITH_ZONE;
  }

  /** Whether two values that SQL holds equal mean the same, whatever the engine. */
  public boolean isPlain() {
    return switch (this) {
      case BOOLEAN,
          INTEGER,
          DECIMAL,
          FLOAT,
          BINARY,
          UUID,
          DATE,
          TIME,
          TIMESTAMP,
          TIMESTAMP_WITH_ZONE ->
          true;
      default -> false;
    };
  }
}
