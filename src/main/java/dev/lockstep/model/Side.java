package dev.lockstep.model;

import java.util.Locale;

/** One of the two databases. */
public enum Side {
  SOURCE,
  TARGET;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  public Side other() {
    return this == SOURCE ? TARGET : SOURCE;
  }
}
