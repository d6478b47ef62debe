package dev.lockstep.cli.option;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** The two databases and the tables that a command's arguments name. */
public record SideArguments(
    Endpoint source, Endpoint target, String sourceTable, String targetTable) {
  private static final String QUOTE_IT =
      "If the shell has expanded a wildcard, put it in quotes, as in '*.csv'";

  private static final String USAGE =
      "give URL TABLE [URL] TABLE, or a config file. A CSV, Excel or Parquet file can stand for a"
          + " URL and its table. See --help";

  /** {@code named} finds the databases that a run file gives names to. */
  static SideArguments parse(List<String> arguments, Function<String, Optional<Endpoint>> named) {
    Deque<String> rest = new ArrayDeque<>(arguments);
    Function<String, Endpoint> database =
        word -> named.apply(word).orElseGet(() -> Endpoint.parse(word));
    if (rest.size() < 2) {
      throw new LockstepException(USAGE);
    }
    Endpoint source = database.apply(rest.removeFirst());
    String sourceTable =
        isFile(source)
                && (rest.size() == 1 || (rest.size() == 2 && isDatabase(rest.getFirst(), named)))
            ? "file"
            : rest.removeFirst();
    if (rest.isEmpty() || rest.size() > 2) {
      throw new LockstepException(
          rest.isEmpty() ? USAGE : "too many arguments. " + QUOTE_IT + "; otherwise " + USAGE);
    }
    requireNotIgnored(source, sourceTable);
    // A name such as export.csv could also be a table of the first database.
    String next = rest.getFirst();
    boolean ownDatabase =
        rest.size() == 2
            || Endpoint.isUrl(next)
            || (new File(next).isDirectory() && !hasTable(source, next))
            || (Endpoint.isDataFile(next)
                && (isFile(source) || next.matches("(?s).*[/*?].*") || new File(next).exists()));
    Endpoint target = ownDatabase ? database.apply(rest.removeFirst()) : source;
    String targetTable =
        rest.isEmpty() && isFile(target) ? "file" : requireNonNullElse(rest.pollFirst(), "://");
    if (Endpoint.isUrl(sourceTable) || Endpoint.isUrl(targetTable)) {
      throw new LockstepException(USAGE);
    }
    requireNotIgnored(target, targetTable);
    return of(source, sourceTable, target, targetTable);
  }

  private static boolean hasTable(Endpoint endpoint, String name) {
    try (Store store = Stores.open(Side.SOURCE, endpoint, 1)) {
      return !isFile(endpoint) && new TableFinder(Side.SOURCE, store).lookFor(name).isPresent();
    }
  }

  /** A file is one table, so a word that follows it could only be passed over. */
  private static void requireNotIgnored(Endpoint endpoint, String table) {
    if (!isFile(endpoint) || table.equals("file")) {
      return;
    }
    String file = Path.of(endpoint.database()).getFileName().toString();
    if (!table.equals(StringUtils.substringBefore(file, '.'))) {
      throw new LockstepException(
          "%s is a file and takes no table, so the argument %s would be ignored. %s"
              .formatted(file, table, QUOTE_IT));
    }
  }

  /** As in DuckDB's own SQL, a file's name can stand for a table. */
  static SideArguments of(
      Endpoint source, String sourceTable, Endpoint target, String targetTable) {
    return new SideArguments(
        holding(source, sourceTable), holding(target, targetTable), sourceTable, targetTable);
  }

  private static Endpoint holding(Endpoint endpoint, String table) {
    return endpoint.scheme().equals(Endpoint.FILES)
            && Endpoint.isDataFile(table)
            && !isFile(endpoint)
        ? (endpoint.options().isEmpty()
            ? Endpoint.parse(table)
            : Endpoint.file(Path.of(table).toAbsolutePath().toString(), endpoint.options()))
        : endpoint;
  }

  private static boolean isFile(Endpoint endpoint) {
    return endpoint.host().isEmpty() && Endpoint.isDataFile(endpoint.database());
  }

  private static boolean isDatabase(String word, Function<String, Optional<Endpoint>> named) {
    return Endpoint.isUrl(word) || named.apply(word).isPresent();
  }
}
