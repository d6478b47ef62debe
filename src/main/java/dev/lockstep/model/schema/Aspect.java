package dev.lockstep.model.schema;

/** The part of a definition that a difference concerns. The likeliest to lose data come first. */
public enum Aspect {
  TABLE,
  COLUMN,
  TYPE,
  NULLABILITY,
  KEY,
  UNIQUE,
  FOREIGN_KEY,
  CHECK,
  SEQUENCE,
  DEFAULT,
  GENERATED,
  TRIGGER,
  ROW_SECURITY,
  PARTITION,
  COLLATION,
  GRANT,
  ROUTINE,
  VIEW,
  INDEX;

  /** Whether a column has one at most, so that it goes by the column's name. */
  public boolean isOfColumn() {
    return switch (this) {
      case COLUMN, TYPE, NULLABILITY, SEQUENCE, DEFAULT, GENERATED, COLLATION -> true;
      default -> false;
    };
  }
}
