package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.SavedSummaryArgument;
import dev.lockstep.cli.output.Console;
import dev.lockstep.cli.output.SqlScriptPrinter;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableReport;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify-query",
    description =
        "Print SQL that proves, without Lockstep, the columns that a saved summary found equal.")
public final class VerifyQueryCommand implements Callable<Integer> {
  @Mixin SavedSummaryArgument saved = new SavedSummaryArgument();

  @Override
  public Integer call() {
    List<TableReport> tables = saved.read().tables();
    if (tables.isEmpty()) {
      throw new LockstepException("the summary compared no table, so there is nothing to prove");
    }
    tables.forEach(VerifyQueryCommand::print);
    return tables.stream().anyMatch(table -> table.proof().queries().isEmpty())
        ? ExitStatus.NO_VERDICT
        : ExitStatus.SAME;
  }

  private static void print(TableReport table) {
    TableReport.Proof proof = table.proof();
    if (proof.queries().isEmpty()) {
      Console.error(table.table() + " has no proof in SQL: " + String.join("; ", proof.caveats()));
      return;
    }
    SqlScriptPrinter.comment(
        "%s against %s, in the columns %s"
            .formatted(table.table(), table.copy(), String.join(", ", proof.columns())));
    proof.caveats().forEach(caveat -> SqlScriptPrinter.comment("Note: " + caveat));
    if (proof.queries().size() == 1) {
      SqlScriptPrinter.comment("They are equal if differing is 0.");
      SqlScriptPrinter.statements(proof.queries());
      return;
    }
    SqlScriptPrinter.comment("They are equal if both sides give the same n and the same checksum.");
    Iterator<String> queries = proof.queries().iterator();
    for (Side side : Side.values()) {
      SqlScriptPrinter.comment("on the " + side);
      SqlScriptPrinter.statements(List.of(queries.next()));
    }
  }
}
