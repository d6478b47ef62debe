package dev.lockstep.cli.output;

import dev.lockstep.compare.Comparison;
import dev.lockstep.diff.repair.Repair;
import dev.lockstep.model.Key;
import dev.lockstep.model.TableName;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Shows a repair: its SQL on standard output, and all else on standard error. */
public final class RepairTerminal implements Repair.Listener {
  private static final int MAX_NAMED = 20;

  private final boolean printing;
  private final boolean values;
  private final List<String> settings;
  private long statements;
  private long left;

  public RepairTerminal(boolean printing, boolean values, List<String> settings) {
    this.printing = printing;
    this.values = values;
    this.settings = settings;
  }

  @Override
  public void transaction(TableName table, List<String> sql) {
    if (printing) {
      SqlScriptPrinter.statements(statements == 0 ? settings : List.of());
      SqlScriptPrinter.comment(table.toString());
      SqlScriptPrinter.statements(
          Stream.of(List.of("BEGIN"), sql, List.of("COMMIT")).flatMap(List::stream).toList());
    }
    statements += sql.size();
  }

  @Override
  public void note(String text) {
    Console.note("note: " + text);
  }

  /** A server's reason may quote a value. */
  @Override
  public void left(Comparison comparison, Key key, String why) {
    if (left++ < MAX_NAMED && values) {
      Console.note(
          "note: %s: the key %s is left as it is: %s"
              .formatted(
                  comparison.table(), StringUtils.abbreviate(key.parts().toString(), 200), why));
    }
  }

  public void end(boolean applied) {
    Console.note(
        String.format(
            Locale.ROOT,
            "statements %s: %,d%s%s",
            applied ? "run" : "printed",
            statements,
            left == 0 ? "" : String.format(Locale.ROOT, "; keys left as they are: %,d", left),
            applied || statements == 0 ? "" : ". Nothing was changed: give --apply to run them"));
  }
}
