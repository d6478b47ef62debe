package dev.lockstep.cli;

import dev.lockstep.model.Event;
import dev.lockstep.report.Format;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that print records. */
final class FormatOption {
  @Option(names = "--format", paramLabel = "FORMAT", description = "text (the default) or jsonl.")
  Format chosen = Format.TEXT;

  void print(Event event, @Nullable String name) {
    System.out.println(chosen.render(event, name));
  }
}
