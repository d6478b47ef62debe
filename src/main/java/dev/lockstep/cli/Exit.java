package dev.lockstep.cli;

import dev.lockstep.model.Summary;
import dev.lockstep.model.Verdict;

/** The exit statuses. */
final class Exit {
  static final int SAME = 0;
  static final int DIFFERENT = 1;
  static final int NO_VERDICT = 2;

  private Exit() {}

  static int of(Verdict verdict) {
    return switch (verdict) {
      case IN_SYNC -> SAME;
      case DRIFTED -> DIFFERENT;
      case UNKNOWN -> NO_VERDICT;
    };
  }

  static int of(Summary.Outcome outcome) {
    return switch (outcome) {
      case EQUAL -> SAME;
      case DIFFERENT -> DIFFERENT;
      case INCOMPLETE -> NO_VERDICT;
    };
  }
}
