package dev.lockstep.cli.option;

import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.report.RecordFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that print records. */
public final class FormatOption {
  @Option(names = "--format", paramLabel = "FORMAT", description = "text (the default) or jsonl.")
  public RecordFormat chosen = RecordFormat.TEXT;

  public void print(OutputRecord event, @Nullable String name) {
    System.out.println(chosen.render(event, name));
  }
}
