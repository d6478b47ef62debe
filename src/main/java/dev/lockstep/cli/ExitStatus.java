package dev.lockstep.cli;

import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Verdict;

/** The exit statuses. */
public final class ExitStatus {
  public static final int SAME = 0;
  public static final int DIFFERENT = 1;
  public static final int NO_VERDICT = 2;

  private ExitStatus() {}

  public static int of(Verdict verdict) {
    return switch (verdict) {
      case IN_SYNC -> SAME;
      case DRIFTED -> DIFFERENT;
      case UNKNOWN -> NO_VERDICT;
    };
  }

  public static int of(Checklist.Result result) {
    return switch (result) {
      case READY -> SAME;
      case NOT_READY -> DIFFERENT;
      case UNKNOWN -> NO_VERDICT;
    };
  }

  public static int of(DiffSummary.Outcome outcome) {
    return switch (outcome) {
      case EQUAL -> SAME;
      case DIFFERENT -> DIFFERENT;
      case INCOMPLETE -> NO_VERDICT;
    };
  }
}
