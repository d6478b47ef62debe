package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.output.Console;
import dev.lockstep.cli.output.SqlScriptPrinter;
import dev.lockstep.diff.schema.SequenceCheck;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.SequenceState;
import dev.lockstep.plan.Pairing;
import dev.lockstep.report.ChecklistText;
import dev.lockstep.spi.Stores;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code repair --sequences}. */
final class SequenceRepair {
  private SequenceRepair() {}

  /** Returns the exit status. */
  static int run(Stores stores, Pairing pairing, long headroom, boolean apply, boolean verbose) {
    if (!pairing.problems().isEmpty()) {
      throw new LockstepException(String.join("\n", pairing.problems()));
    }
    List<SequenceCheck> checks = SequenceCheck.ofEachServer(stores, pairing.twoSided());
    Map<SequenceCheck.Advance, SequenceCheck> advances = new LinkedHashMap<>();
    checks.forEach(
        check -> check.advances(headroom).forEach(advance -> advances.put(advance, check)));
    for (SequenceCheck.Advance advance : advances.keySet()) {
      String move = "%s: from %s to %s".formatted(advance.sequence(), advance.from(), advance.to());
      if (!apply || verbose) {
        SqlScriptPrinter.comment(move);
        SqlScriptPrinter.statements(advance.statements());
      }
      if (apply) {
        requireNonNull(advances.get(advance)).apply(advance);
        Console.note("moved " + move);
      }
    }
    List<SequenceState> states =
        SequenceCheck.states(
            apply ? SequenceCheck.ofEachServer(stores, pairing.twoSided()) : checks);
    Set<String> mended =
        advances.keySet().stream()
            .filter(unused -> !apply)
            .map(SequenceCheck.Advance::sequence)
            .collect(toSet());
    states.stream()
        .filter(state -> state.problem() != null && !mended.contains(state.sequence()))
        .forEach(state -> Console.error(ChecklistText.line(state)));
    Checklist.Result result = Checklist.of(new Checklist.Part<>(states, List.of(), List.of()));
    if (result == Checklist.Result.READY && mended.isEmpty()) {
      Console.note("no sequence is behind");
    }
    return mended.isEmpty() ? ExitStatus.of(result) : ExitStatus.DIFFERENT;
  }
}
