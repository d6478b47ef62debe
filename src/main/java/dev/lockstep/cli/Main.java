package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.cli.command.AcknowledgeCommand;
import dev.lockstep.cli.command.BreakdownCommand;
import dev.lockstep.cli.command.CompletionCommand;
import dev.lockstep.cli.command.CountCommand;
import dev.lockstep.cli.command.CutoverCommand;
import dev.lockstep.cli.command.DemoCommand;
import dev.lockstep.cli.command.DiffCommand;
import dev.lockstep.cli.command.DoctorCommand;
import dev.lockstep.cli.command.DriversCommand;
import dev.lockstep.cli.command.FormatCommand;
import dev.lockstep.cli.command.InitCommand;
import dev.lockstep.cli.command.InstallSkillCommand;
import dev.lockstep.cli.command.LoadCommand;
import dev.lockstep.cli.command.McpCommand;
import dev.lockstep.cli.command.RedisCommand;
import dev.lockstep.cli.command.RepairCommand;
import dev.lockstep.cli.command.ResetCommand;
import dev.lockstep.cli.command.SchemaCommand;
import dev.lockstep.cli.command.ServeCommand;
import dev.lockstep.cli.command.StatusCommand;
import dev.lockstep.cli.command.StopCommand;
import dev.lockstep.cli.command.SummaryCommand;
import dev.lockstep.cli.command.TraceCommand;
import dev.lockstep.cli.command.VerifyQueryCommand;
import dev.lockstep.cli.command.WatchCommand;
import dev.lockstep.cli.output.Console;
import dev.lockstep.config.Durations;
import dev.lockstep.model.LockstepException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The command line. */
@Command(
    name = "lockstep",
    scope = CommandLine.ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    description = "Proves that a copy of a database matches its source while both are live.",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {"0:equal, or in sync", "1:different, or drifted", "2:no verdict"})
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          DiffCommand.class,
          CountCommand.class,
          SummaryCommand.class,
          BreakdownCommand.class,
          FormatCommand.class,
          VerifyQueryCommand.class,
          RepairCommand.class,
          SchemaCommand.class,
          RedisCommand.class,
          InitCommand.class,
          DoctorCommand.class,
          WatchCommand.class,
          StatusCommand.class,
          CutoverCommand.class,
          ServeCommand.class,
          AcknowledgeCommand.class,
          TraceCommand.class,
          StopCommand.class,
          LoadCommand.class,
          ResetCommand.class,
          DriversCommand.class,
          McpCommand.class,
          InstallSkillCommand.class,
          CompletionCommand.class);

  public boolean debug;

  public static void main(String[] arguments) {
    System.setOut(
        new PrintStream(
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), true, UTF_8));
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    LogManager.getLogManager().reset();
    System.exit(run(arguments));
  }

  static int run(String[] arguments) {
    Main main = new Main();
    Console.showValues(true);
    try {
      return commandLine(main, arguments.length == 0 ? "" : arguments[0])
          .setParameterExceptionHandler(
              (misuse, given) -> {
                Console.error(
                    misuse.getMessage()
                        + ". See "
                        + misuse.getCommandLine().getCommandSpec().qualifiedName()
                        + " --help");
                return ExitStatus.NO_VERDICT;
              })
          .setExecutionExceptionHandler((failure, command, parsed) -> main.fail(failure))
          .execute(arguments);
    } catch (Error fatal) {
      // Left alone, the JVM would exit with 1, which means that a difference was found.
      return main.fail(fatal);
    }
  }

  /** Setting a command up is slow, so the others are left out once one is named. */
  public static CommandLine commandLine(Main main, String named) {
    CommandLine line = new CommandLine(main);
    COMMANDS.stream()
        .filter(command -> command.getAnnotation(Command.class).name().equals(named))
        .findFirst()
        .<List<Class<?>>>map(List::of)
        .orElse(COMMANDS)
        .forEach(line::addSubcommand);
    main.addDebugOption(line);
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Main::duration);
  }

  /** Every command takes it, but {@code redis} has a use of its own for the short name. */
  private void addDebugOption(CommandLine line) {
    CommandLine.Model.CommandSpec command = line.getCommandSpec();
    command.addOption(
        CommandLine.Model.OptionSpec.builder(
                command.findOption("-d") == null
                    ? new String[] {"-d", "--debug"}
                    : new String[] {"--debug"})
            .description("Show stack traces and queries, and log in detail.")
            .hasInitialValue(false)
            .setter(
                new CommandLine.Model.ISetter() {
                  @Override
                  public <T> T set(T given) {
                    debug = Boolean.TRUE.equals(given);
                    return given;
                  }
                })
            .build());
    line.getSubcommands().values().forEach(this::addDebugOption);
  }

  private int fail(Throwable failure) {
    Console.failure(failure, debug);
    return ExitStatus.NO_VERDICT;
  }

  private static Duration duration(String text) {
    try {
      return Durations.parse(text);
    } catch (LockstepException invalid) {
      throw new CommandLine.TypeConversionException(invalid.getMessage());
    }
  }

  public static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"lockstep " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
