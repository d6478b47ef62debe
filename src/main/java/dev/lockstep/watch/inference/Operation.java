package dev.lockstep.watch.inference;

/** What a change does to its row. */
public enum Operation {
  INSERT,
  UPDATE,
  DELETE
}
