package dev.lockstep.cli.command;

import dev.lockstep.addon.Addon;
import dev.lockstep.addon.AddonInstaller;
import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.output.Console;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "drivers",
    description = "List the add-ons, which hold the libraries that an install may lack.",
    subcommands = DriversCommand.Add.class)
public final class DriversCommand implements Callable<Integer> {
  @Override
  public Integer call() {
    for (Addon addon : Addon.values()) {
      System.out.printf(
          "%-11s %-14s %s%n",
          addon, addon.isInstalled() ? "installed" : "not installed", addon.purpose);
    }
    return ExitStatus.SAME;
  }

  @Command(
      name = "add",
      description = "Fetch add-ons from your Maven repository, and verify their checksums.")
  static final class Add implements Callable<Integer> {
    @Parameters(
        arity = "1..*",
        paramLabel = "NAME",
        description = "An add-on, or GROUP:ARTIFACT:VERSION for any other driver.")
    List<String> names = new ArrayList<>();

    @Option(
        names = "--settings",
        paramLabel = "FILE",
        description = "Maven's settings (default: ~/.m2/settings.xml).")
    @Nullable Path settings;

    @Override
    public Integer call() {
      try (AddonInstaller installer = new AddonInstaller(settings, Console::note)) {
        names.forEach(installer::add);
      }
      return ExitStatus.SAME;
    }
  }
}
