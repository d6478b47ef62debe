package dev.lockstep.diff.repair;

import dev.lockstep.model.Key;
import java.util.List;

/** What is to be done about one key that still differs. */
sealed interface KeyRepair {
  Key key();

  /**
   * Statements that go into one transaction, in this order. {@code first} go before those of every
   * other key in it.
   */
  record Statements(Key key, List<String> first, List<String> sql) implements KeyRepair {}

  /** Nothing, for a reason. */
  record Left(Key key, String why) implements KeyRepair {}
}
