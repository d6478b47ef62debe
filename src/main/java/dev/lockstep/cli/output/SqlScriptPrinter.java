package dev.lockstep.cli.output;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.LockstepException;
import dev.lockstep.report.TextRecords;
import java.util.List;

/** Prints SQL for the user to read and run. */
public final class SqlScriptPrinter {
  private SqlScriptPrinter() {}

  public static void comment(String text) {
    System.out.println("-- " + TextRecords.printable(text));
  }

  /** A literal spells its control characters out, which a name cannot do. */
  public static void statements(List<String> statements) {
    String text = statements.stream().map(statement -> statement + ";\n").collect(joining());
    String flat = text.replace("\r\n", " ").replace('\n', ' ').replace('\t', ' ');
    if (!TextRecords.printable(flat).equals(flat)) {
      throw new LockstepException(
          "the SQL has a control character in a name or a condition, so it is not safe to print."
              + " Rename the table or the column, or ignore it");
    }
    System.out.print(text);
  }
}
