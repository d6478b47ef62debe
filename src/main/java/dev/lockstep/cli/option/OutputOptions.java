package dev.lockstep.cli.option;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.output.Console;
import dev.lockstep.diff.output.OutputDestination;
import dev.lockstep.diff.output.OutputTable;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that have the differences written to tables. */
public final class OutputOptions {
  private static final Duration COPIES_EXPIRY = Duration.ofDays(7);

  @Option(
      names = "--output-table",
      paramLabel = "TABLE",
      description = "Write every difference to a new table beside the source.")
  @Nullable String table;

  @Option(
      names = "--write-diffs",
      description =
          "Copy each side's differing rows to DIFF_<table> on that side, in"
              + " TABLE_CHECK_OUTPUT_DATASET if that is set.")
  boolean copies;

  @Option(
      names = "--output-a",
      paramLabel = "TABLE",
      description = "Another name for the source's copy.")
  @Nullable String sourceCopy;

  @Option(
      names = "--output-b",
      paramLabel = "TABLE",
      description = "Another name for the target's copy.")
  @Nullable String targetCopy;

  @Option(
      names = "--write-mode",
      paramLabel = "MODE",
      description =
          "What to do if such a table exists: error (the default), replace or if_not_exists.")
  public OutputDestination.WhenExists whenExists = OutputDestination.WhenExists.ERROR;

  @Option(
      names = "--expiration-hours",
      paramLabel = "N",
      description =
          "Have BigQuery drop those tables after so long; 0 is never (default: never, but 168 for"
              + " the copies).")
  @Nullable Integer hours;

  /** The tables to write. Fails if one must not be. */
  public List<OutputTable> tables(
      TableArguments.Request request, Stores stores, boolean onlyDifferingColumns) {
    boolean copying = copies || sourceCopy != null || targetCopy != null;
    if (table == null && !copying) {
      if (hours != null) {
        throw new LockstepException("--expiration-hours needs --output-table or --write-diffs");
      }
      return List.of();
    }
    request.requireOneTable("writing the differences to a table");
    TableSpec spec = request.tables().get(0);
    List<TableName> inputs =
        List.of(
            new TableFinder(Side.SOURCE, stores.source()).find(spec.source()),
            new TableFinder(Side.TARGET, stores.target()).find(requireNonNull(spec.target())));
    List<OutputDestination> all = new ArrayList<>();
    if (table != null) {
      Side side =
          Stream.of(Side.values())
              .filter(each -> !unqualified(table, request.on(each)).equals(table))
              .findFirst()
              .orElse(request.source().isFile() ? Side.TARGET : Side.SOURCE);
      all.add(destination(request, stores, side, table, null));
    }
    if (copying) {
      all.addAll(copies(request, stores, inputs));
    }
    if (all.stream().map(each -> address(request, each)).distinct().count() < all.size()) {
      throw new LockstepException("two of the tables to write have one name. Give each its own");
    }
    List<OutputTable> wanted = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      OutputDestination each = all.get(i);
      if (each.isWanted(stores, inputs)) {
        wanted.add(
            table != null && i == 0
                ? OutputTable.ofDifferences(each, onlyDifferingColumns)
                : OutputTable.ofRows(each));
      } else {
        Console.note("note: " + each.name() + " exists, and is left as it is");
      }
    }
    return wanted;
  }

  /** Copies that would have one name get _a and _b after it. A file has no copy. */
  private List<OutputDestination> copies(
      TableArguments.Request request, Stores stores, List<TableName> inputs) {
    List<OutputDestination> plain = copies(request, stores, inputs, "", "");
    return plain.size() == 2
            && address(request, plain.get(0)).equals(address(request, plain.get(1)))
        ? copies(request, stores, inputs, "_a", "_b")
        : plain;
  }

  private List<OutputDestination> copies(
      TableArguments.Request request,
      Stores stores,
      List<TableName> inputs,
      String sourceEnd,
      String targetEnd) {
    String dataset = StringUtils.trimToNull(System.getenv("TABLE_CHECK_OUTPUT_DATASET"));
    List<OutputDestination> found = new ArrayList<>();
    for (Side side : Side.values()) {
      Endpoint endpoint = request.on(side);
      String named = side == Side.SOURCE ? sourceCopy : targetCopy;
      TableName input = inputs.get(side == Side.SOURCE ? 0 : 1);
      Duration expiry = endpoint.isBilled() ? COPIES_EXPIRY : null;
      if (named != null) {
        found.add(destination(request, stores, side, named, expiry));
      } else if (!endpoint.isFile()) {
        TableName name =
            new TableName(
                dataset == null ? input.schema() : unqualified(dataset, endpoint),
                "DIFF_" + input.name() + (side == Side.SOURCE ? sourceEnd : targetEnd));
        found.add(new OutputDestination(side, name, whenExists, expiry(endpoint, expiry)));
      }
    }
    if (found.isEmpty()) {
      throw new LockstepException(
          "--write-diffs needs a database to write to, and both sides are files");
    }
    return found;
  }

  private OutputDestination destination(
      TableArguments.Request request,
      Stores stores,
      Side side,
      String written,
      @Nullable Duration expiry) {
    Endpoint endpoint = request.on(side);
    String name = unqualified(written, endpoint);
    if (endpoint.isFile() || (endpoint.isBilled() && StringUtils.countMatches(name, '.') > 1)) {
      throw new LockstepException(
          "%s cannot be written in %s. Name a table in a compared database, or in BigQuery a compared project"
              .formatted(written, endpoint));
    }
    return new OutputDestination(
        side,
        new TableFinder(side, stores.on(side)).newName(name),
        whenExists,
        expiry(endpoint, expiry));
  }

  private @Nullable Duration expiry(Endpoint endpoint, @Nullable Duration otherwise) {
    if (hours != null && (hours < 0 || (hours > 0 && !endpoint.isBilled()))) {
      throw new LockstepException(
          "--expiration-hours cannot be negative, and only a table in BigQuery can expire. Leave it"
              + " out");
    }
    return hours == null ? otherwise : hours == 0 ? null : Duration.ofHours(hours);
  }

  /** Without the side's project, where it has one. */
  private static String unqualified(String name, Endpoint endpoint) {
    return endpoint.isBilled() ? Strings.CS.removeStart(name, endpoint.host() + ".") : name;
  }

  /** One server may have two names, so its host is left out. */
  private static String address(TableArguments.Request request, OutputDestination destination) {
    Endpoint endpoint = request.on(destination.side());
    return (endpoint.isBilled()
            ? endpoint.host()
            : endpoint.scheme() + endpoint.port() + endpoint.database())
        + " "
        + destination.name().toString().toLowerCase(Locale.ROOT);
  }
}
