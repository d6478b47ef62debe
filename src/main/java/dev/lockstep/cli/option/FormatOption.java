package dev.lockstep.cli.option;

import dev.lockstep.model.result.Event;
import dev.lockstep.report.Format;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that print records. */
public final class FormatOption {
  @Option(names = "--format", paramLabel = "FORMAT", description = "text (the default) or jsonl.")
  public Format chosen = Format.TEXT;

  public void print(Event event, @Nullable String name) {
    System.out.println(chosen.render(event, name));
  }
}
