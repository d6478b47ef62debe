package dev.lockstep.cli.option;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.Main;
import dev.lockstep.cli.compat.TableCheckOptions;
import dev.lockstep.config.Config;
import dev.lockstep.config.ReladiffRunFile;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.spi.TableFinder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that compare tables once: which tables, columns and rows. */
public final class TableArguments {
  /** What to compare. {@code config} is the file that says so, if one does. */
  public record Request(
      Endpoint source, Endpoint target, List<TableSpec> tables, @Nullable Config config) {
    public @Nullable String name() {
      return config == null ? null : config.name();
    }

    public @Nullable String heartbeat() {
      return config == null ? null : config.heartbeat();
    }

    public boolean isOneTable() {
      return config == null && !TableFinder.isWildcard(tables.get(0).source());
    }

    void requireOneTable(String what) {
      if (!isOneTable()) {
        throw new LockstepException(what + " needs one pair of tables, named on the command line");
      }
    }

    public Endpoint on(Side side) {
      return side == Side.SOURCE ? source : target;
    }

    /** Whether results may carry column values. */
    public boolean values() {
      return config == null || config.values();
    }

    /** With some rules that overrule each table's own, and some that yield to those. */
    public Request allowing(ComparisonRules above, ComparisonRules below) {
      return new Request(
          source,
          target,
          tables.stream()
              .map(
                  table ->
                      table.with(
                          table.scope().allowing(above.over(table.scope().leeway()).over(below))))
              .toList(),
          config);
    }
  }

  /** The options that reladiff's file calls by other names. */
  private static final Map<String, String> ALIASES = Map.of("json_output", "--json");

  @Parameters(arity = "0..*", paramLabel = "ARGUMENT", hidden = true)
  List<String> arguments = new ArrayList<>();

  @Option(
      names = {"-k", "--key-columns"},
      paramLabel = "COLUMN",
      description = "A column of the key; repeat it for more. The default is the table's own key.")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--keys",
      paramLabel = "COLUMN",
      split = ",",
      description = "The whole key, with commas between its columns.")
  List<String> keyList = new ArrayList<>();

  @Option(
      names = {"-c", "--columns"},
      paramLabel = "PATTERN",
      description =
          "Compare only the key and these columns; repeat it for more. %% and _ are as in LIKE.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--ignore",
      paramLabel = "COLUMN",
      description = "A column to leave out; repeat it for more.")
  List<String> ignore = new ArrayList<>();

  @Option(
      names = "--rename",
      paramLabel = "SOURCE=TARGET",
      description = "A column that has another name in the target; repeat it for more.")
  Map<String, String> renames = new LinkedHashMap<>();

  @Option(names = "--case-sensitive", description = "Match the names of columns in case too.")
  boolean caseSensitive;

  @Option(
      names = {"-w", "--where"},
      paramLabel = "SQL",
      description = "Compare only the rows that meet this condition.")
  @Nullable String where;

  @Option(
      names = "--target-where",
      paramLabel = "SQL",
      description = "The target's condition, where it must be written differently.")
  @Nullable String targetWhere;

  @Option(
      names = "--soft-delete",
      paramLabel = "COLUMN",
      description = "A column that marks rows as deleted, on whichever side has it.")
  @Nullable String softDelete;

  @Option(
      names = "--partition-filter-a",
      paramLabel = "SQL",
      description = "A condition for the source alone.")
  @Nullable String sourceOnly;

  @Option(
      names = "--partition-filter-b",
      paramLabel = "SQL",
      description = "A condition for the target alone.")
  @Nullable String targetOnly;

  @Option(
      names = {"-t", "--update-column"},
      paramLabel = "COLUMN",
      description = "The column that tells a row's age.")
  public @Nullable String updateColumn;

  @Option(names = "--conf", paramLabel = "FILE", description = "A reladiff config file, in TOML.")
  @Nullable Path runFile;

  @Option(names = "--run", paramLabel = "NAME", description = "The run of that file to use.")
  @Nullable String run;

  @Mixin TransformOptions transforms = new TransformOptions();

  @Mixin TableCheckOptions bigQuery = new TableCheckOptions();

  /** Also sets those of the command's options that the run file gives and the flags do not. */
  public Request resolve(CommandLine.Model.CommandSpec command) {
    Optional<SideArguments> flagged = bigQuery.sides(runFile != null || !arguments.isEmpty());
    if (runFile == null
        && arguments.size() == 1
        && !Endpoint.isUrl(arguments.get(0))
        && !Endpoint.isDataFile(arguments.get(0))) {
      if (!scope().equals(Scope.WHOLE) || transforms.hasShards()) {
        throw new LockstepException(
            "the options that choose columns and rows do not go with a config file. Set them on its"
                + " tables");
      }
      if (arguments.get(0).endsWith(".toml")) {
        throw new LockstepException(
            "a reladiff config file is given with --conf, as in --conf "
                + arguments.get(0)
                + " --run NAME");
      }
      Config config = ConfigArgument.read(Path.of(arguments.get(0)));
      return new Request(config.source(), config.target(), config.tables(), config);
    }
    SideArguments sides = flagged.orElseGet(() -> sides(command));
    return new Request(
        transforms.withShards(Side.SOURCE, sides.source()),
        transforms.withShards(Side.TARGET, sides.target()),
        List.of(new TableSpec(sides.sourceTable(), sides.targetTable(), scope())),
        null);
  }

  private SideArguments sides(CommandLine.Model.CommandSpec command) {
    if (runFile == null) {
      if (run != null) {
        throw new LockstepException("--run chooses from a file. Give it with --conf");
      }
      return SideArguments.parse(arguments, name -> Optional.empty());
    }
    ReladiffRunFile file = new ReladiffRunFile(runFile, run, System::getenv);
    apply(file, command);
    return arguments.isEmpty()
        ? SideArguments.of(
            file.endpoint(Side.SOURCE),
            file.table(Side.SOURCE),
            file.endpoint(Side.TARGET),
            file.table(Side.TARGET))
        : SideArguments.parse(arguments, file::database);
  }

  /** Each option is parsed as its flag would be, by a command that is then thrown away. */
  private static void apply(ReladiffRunFile file, CommandLine.Model.CommandSpec command) {
    Map<String, String> flags = new TreeMap<>(ALIASES);
    diffOf(Main.commandLine(new Main(), "diff")).options().stream()
        .flatMap(option -> Stream.of(option.names()))
        .filter(
            name ->
                name.startsWith("--")
                    && !Set.of("--conf", "--run", "--help", "--version").contains(name))
        .forEach(name -> flags.put(name.substring(2).replace('-', '_'), name));
    for (ReladiffRunFile.Entry entry : file.options(flags.keySet())) {
      String flag = requireNonNull(flags.get(entry.name()));
      CommandLine.Model.OptionSpec option = command.findOption(flag);
      if (option != null && !command.commandLine().getParseResult().hasMatchedOption(flag)) {
        CommandLine scratch = Main.commandLine(new Main(), "diff");
        try {
          scratch.parseArgs(
              Stream.concat(
                      Stream.of("diff"), entry.values().stream().map(value -> flag + "=" + value))
                  .toArray(String[]::new));
        } catch (CommandLine.ParameterException invalid) {
          throw new LockstepException(entry.place() + invalid.getMessage(), invalid);
        }
        option.setValue(diffOf(scratch).findOption(flag).<Object>getValue());
      }
    }
  }

  private static CommandLine.Model.CommandSpec diffOf(CommandLine main) {
    return requireNonNull(main.getSubcommands().get("diff")).getCommandSpec();
  }

  private Scope scope() {
    List<String> chosen =
        updateColumn == null || columns.isEmpty()
            ? columns
            : Stream.concat(Stream.of(updateColumn), columns.stream()).toList();
    return new Scope(
            Stream.concat(key.stream(), keyList.stream().map(String::strip)).toList(),
            ignore,
            chosen,
            renames,
            caseSensitive,
            filter(where, sourceOnly),
            filter(targetWhere == null ? where : targetWhere, targetOnly))
        .deletedBy(softDelete)
        .transformed(transforms.toTransforms());
  }

  /** A condition may end in a comment. */
  private static Filter filter(@Nullable String one, @Nullable String other) {
    return new Filter(
        one == null ? other : other == null ? one : "(%s\n) AND (%s\n)".formatted(one, other),
        null);
  }
}
