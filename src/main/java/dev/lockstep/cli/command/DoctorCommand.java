package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.output.Console;
import dev.lockstep.cli.output.SqlScriptPrinter;
import dev.lockstep.config.Config;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.watch.Doctor;
import dev.lockstep.watch.WatchStores;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description =
        "Check settings, grants and tables, and show all that watch would create. It changes"
            + " nothing.")
public final class DoctorCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();

  @Option(
      names = "--sql",
      description =
          "Print the script with which an administrator lets an account that owns nothing stream"
              + " the tables.")
  boolean sql;

  @Override
  public Integer call() {
    Config config = argument.read();
    try (Stores stores = WatchStores.unbudgeted(config, 1)) {
      if (sql) {
        Doctor.adminScripts(config, stores)
            .forEach(
                (server, script) -> {
                  SqlScriptPrinter.comment("On " + server);
                  script.remarks().forEach(SqlScriptPrinter::comment);
                  SqlScriptPrinter.statements(script.statements());
                  System.out.println();
                });
        return ExitStatus.SAME;
      }
      Doctor.Report report = Doctor.examine(config, stores);
      for (DoctorAdvice.Level level : DoctorAdvice.Level.values()) {
        report
            .at(level)
            .forEach(
                text -> System.out.printf("%-8s %s%n", EnumSpelling.of(level), Console.safe(text)));
      }
      int errors = report.at(DoctorAdvice.Level.ERROR).size();
      if (errors > 0) {
        Console.error(
            "watch cannot start until the "
                + (errors == 1 ? "error above is" : errors + " errors above are")
                + " mended");
        return ExitStatus.NO_VERDICT;
      }
      System.out.println("ready to watch");
      return ExitStatus.SAME;
    }
  }
}
