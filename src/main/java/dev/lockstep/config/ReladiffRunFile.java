package dev.lockstep.config;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/**
 * One run of a reladiff config file, in TOML: {@code [run.NAME]} laid over {@code [run.default]}.
 */
public final class ReladiffRunFile {
  /** An option of the run, under its name in the file. {@code place} begins an error about it. */
  public record Entry(String name, List<String> values, String place) {}

  private static final String DATABASE = "database";
  private static final String RUN = "run";
  private static final String DEFAULT = "default";
  private static final List<String> SIDES = List.of("1", "2");

  private final Path file;
  private final EnvironmentSubstitution variables;
  private final TomlTable top;

  /** The runs that count, the one that wins first. */
  private final List<String> runs;

  /** {@code run} is null for the default one. */
  public ReladiffRunFile(
      Path file, @Nullable String run, UnaryOperator<@Nullable String> environment) {
    this.file = file;
    this.variables = new EnvironmentSubstitution(environment);
    this.top = parse(file);
    this.runs = run == null ? List.of(DEFAULT) : List.of(run, DEFAULT);
    requireOnly(List.of(), List.of(DATABASE, RUN));
    if (run != null && !keys(List.of(RUN)).contains(run)) {
      throw new LockstepException(
          file
              + " has no [run."
              + run
              + "]. Its runs are: "
              + String.join(", ", keys(List.of(RUN))));
    }
    runs.forEach(
        each ->
            SIDES.forEach(
                side ->
                    requireOnly(List.of(RUN, each, side), List.of(DATABASE, "table", "threads"))));
  }

  /** The parser's own messages quote the line, which may hold a password, so they are not used. */
  private static TomlTable parse(Path file) {
    try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
      TomlParseResult result = Toml.parse(in);
      if (result.hasErrors()) {
        throw new LockstepException(
            "%s, line %d: not valid TOML. Put text in straight quotes, use plain spaces, and give each key once"
                .formatted(file, result.errors().get(0).position().line()));
      }
      return result;
    } catch (IOException unreadable) {
      throw ConfigFile.unreadable(file, "TOML", unreadable);
    }
  }

  /**
   * The run's options, each of which must be among those known. The fewest threads of a side count.
   */
  public List<Entry> options(Collection<String> known) {
    Map<String, Entry> options = new LinkedHashMap<>();
    for (String run : runs) {
      requireOnly(List.of(RUN, run), Stream.concat(SIDES.stream(), known.stream()).toList());
      keys(List.of(RUN, run)).stream()
          .filter(name -> !SIDES.contains(name))
          .forEach(name -> options.putIfAbsent(name, entry(name, List.of(RUN, run, name))));
    }
    SIDES.stream()
        .flatMap(side -> find(side, "threads").stream())
        .min(Comparator.comparing(path -> StringUtils.leftPad(text(path), 9)))
        .ifPresent(path -> options.put("threads", entry("threads", path)));
    return List.copyOf(options.values());
  }

  private Entry entry(String name, List<String> path) {
    return new Entry(
        name,
        top.get(path) instanceof TomlArray array
            ? array.toList().stream()
                .map(value -> at(path, () -> variables.inText(value.toString())))
                .toList()
            : List.of(text(path)),
        place(path));
  }

  public String table(Side side) {
    return text(require(side, "table"));
  }

  public Endpoint endpoint(Side side) {
    List<String> path = require(side, DATABASE);
    String written = at(path, () -> variables.inUrl(String.valueOf(top.get(path))));
    return database(written)
        .orElseGet(
            () ->
                at(
                    path,
                    () -> {
                      if (!written.contains(":") && !Endpoint.isDataFile(written)) {
                        throw new LockstepException(
                            UnknownKeyMessage.quoted(written)
                                + " is neither a URL nor one of the file's databases: "
                                + String.join(", ", keys(List.of(DATABASE))));
                      }
                      return Endpoint.parse(written);
                    }));
  }

  /**
   * The endpoint of {@code [database.NAME]}. Fields that are not part of a URL become its options.
   */
  public Optional<Endpoint> database(String name) {
    List<String> path = List.of(DATABASE, name);
    if (!keys(List.of(DATABASE)).contains(name)) {
      return Optional.empty();
    }
    Map<String, String> fields = new LinkedHashMap<>();
    keys(path).forEach(field -> fields.put(field, text(List.of(DATABASE, name, field))));
    Function<List<String>, Optional<String>> take =
        names ->
            names.stream()
                .map(fields::remove)
                .filter(Objects::nonNull)
                .reduce((first, other) -> first);
    String driver =
        take.apply(List.of("driver"))
            .orElseThrow(() -> new LockstepException(place(path) + "'driver' is missing. Add it"))
            .toLowerCase(Locale.ROOT);
    String database =
        take.apply(List.of("filepath", "path", DATABASE, "dbname", "dataset", "catalog"))
            .orElse("");
    if (driver.equals(Endpoint.FILES)) {
      return Optional.of(Endpoint.file(Path.of(database).toAbsolutePath().toString(), fields));
    }
    String port = take.apply(List.of("port")).orElse("0").strip();
    String host = take.apply(List.of("host", "project", "account")).orElse("localhost").strip();
    if (!port.matches("\\d{1,5}") || !host.matches("[\\w.:%-]+")) {
      throw new LockstepException(
          place(path)
              + "its host or its port is not valid. Write them as host = \"name\" and port = 5432");
    }
    String schema =
        driver.matches("snowflake|trino|presto")
            ? take.apply(List.of("schema")).map(given -> "/" + given).orElse("")
            : "";
    String user = take.apply(List.of("user", "username")).orElse(null);
    String password = take.apply(List.of("password")).orElse(null);
    return Optional.of(
        new Endpoint(
            StringUtils.substringBefore(driver, '+'),
            host.contains(":") ? "[" + host + "]" : host,
            Integer.parseInt(port),
            database + schema,
            user,
            password,
            fields));
  }

  private Optional<List<String>> find(String side, String field) {
    return runs.stream()
        .filter(run -> keys(List.of(RUN, run, side)).contains(field))
        .map(run -> List.of(RUN, run, side, field))
        .findFirst();
  }

  private List<String> require(Side side, String field) {
    String number = side == Side.SOURCE ? "1" : "2";
    return find(number, field)
        .orElseThrow(
            () ->
                new LockstepException(
                    "%s: [run.%s] has no %s.%s. Add it, or choose a run with --run"
                        .formatted(file, runs.get(0), number, field)));
  }

  /** The keys of a table, which has none if it is absent. */
  private Set<String> keys(List<String> path) {
    if (!path.isEmpty()
        && !keys(path.subList(0, path.size() - 1)).contains(path.get(path.size() - 1))) {
      return Set.of();
    }
    if (top.get(path) instanceof TomlTable table) {
      return table.keySet();
    }
    throw new LockstepException(
        place(path) + "expected a table of keys, as in [" + String.join(".", path) + "]");
  }

  private void requireOnly(List<String> path, List<String> known) {
    for (String key : keys(path)) {
      if (!known.contains(key)) {
        throw new LockstepException(
            line(Stream.concat(path.stream(), Stream.of(key)).toList())
                + UnknownKeyMessage.unknown(key, known));
      }
    }
  }

  private String text(List<String> path) {
    Object value = requireNonNull(top.get(path));
    if (value instanceof TomlTable || value instanceof TomlArray) {
      throw new LockstepException(place(path) + "expected a single value");
    }
    return at(path, () -> variables.inText(value.toString()));
  }

  private <T> T at(List<String> path, Supplier<T> step) {
    try {
      return step.get();
    } catch (LockstepException invalid) {
      throw new LockstepException(place(path) + invalid.getMessage(), invalid);
    }
  }

  private String place(List<String> path) {
    return line(path) + path.get(path.size() - 1) + ": ";
  }

  private String line(List<String> path) {
    return file + ", line " + requireNonNull(top.inputPositionOf(path)).line() + ": ";
  }
}
