package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.option.FormatOption;
import dev.lockstep.config.Config;
import dev.lockstep.model.result.RowTrace;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.WatchStores;
import dev.lockstep.watch.pipeline.RowTracer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "trace",
    description =
        "Show a row in the source, in the pipeline's topic and in the target, and say where they"
            + " part.")
public final class TraceCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();
  @Mixin FormatOption format = new FormatOption();

  @Parameters(index = "1", paramLabel = "TABLE", description = "The table, as status names it.")
  String table = "";

  @Parameters(
      index = "2..*",
      arity = "1..*",
      paramLabel = "KEY",
      description = "The row's key: COLUMN=VALUE for each of its columns, or the values alone.")
  List<String> key = new ArrayList<>();

  @Override
  public Integer call() {
    Config config = argument.read();
    try (Stores stores = WatchStores.unbudgeted(config, 1)) {
      RowTrace trace = new RowTracer(config, stores, table).trace(key);
      format.print(trace, config.name());
      return trace.partsAt() == RowTrace.Parting.NOWHERE ? ExitStatus.SAME : ExitStatus.DIFFERENT;
    }
  }
}
