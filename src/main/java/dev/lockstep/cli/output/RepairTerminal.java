package dev.lockstep.cli.output;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.diff.DifferenceCollector;
import dev.lockstep.diff.repair.Repair;
import dev.lockstep.model.Key;
import dev.lockstep.model.TableName;
import dev.lockstep.report.TextRecords;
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

  /** Names the first rows that still differ after a repair. */
  public static final class Leftovers implements DifferenceCollector {
    private static final int MAX_SHOWN = 5;
    private final boolean values;
    private long seen;

    public Leftovers(boolean values) {
      this.values = values;
    }

    @Override
    public void add(Comparison comparison, Difference difference) {
      if (seen == 0) {
        Console.note(
            "note: these still differ. Unless one was left as it is, the target stored another"
                + " value than it was given, or a side has been written since:");
      }
      if (seen++ < MAX_SHOWN) {
        TextRecords.write(new FindingWriter(comparison, values, Long.MAX_VALUE).of(difference))
            .lines()
            .forEach(Console::note);
      }
    }
  }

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
