package dev.lockstep.api;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.diff.Algorithm;
import dev.lockstep.diff.DiffRun;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.AgeLimits;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.model.spec.UserSql;
import dev.lockstep.spi.Stores;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says what to compare, and starts the comparison. For use by one thread.
 *
 * <pre>{@code
 * try (Run run = Diff.of(Table.at(oldUrl, "orders"), Table.at(newUrl, "orders")).start()) {
 *   run.findings().forEach(System.out::println);
 *   System.out.println(run.summary().verdict());
 * }
 * }</pre>
 */
public final class Diff {
  private static final int MAX_THREADS = 256;

  private final Table source;
  private final Table target;
  private final Map<String, String> renames = new LinkedHashMap<>();
  private List<String> key = List.of();
  private List<String> columns = List.of();
  private List<String> ignored = List.of();
  private Filter sourceFilter = Filter.NONE;
  private Filter targetFilter = Filter.NONE;
  private @Nullable String softDelete;
  private Transforms transforms = Transforms.NONE;
  private int threads = 2;
  private long rowsPerSecond = RowRateLimiter.UNLIMITED;
  private boolean backsOff = true;
  private Duration maxLag = DiffRun.Options.MAX_LAG;
  private boolean allowEmptyTables;
  private Consumer<Progress> progress = unheard -> {};

  private Diff(Table source, Table target) {
    this.source = source;
    this.target = target;
    for (Side side : Side.values()) {
      String query = (side == Side.SOURCE ? source : target).query;
      transforms =
          transforms.with(
              side,
              new Transforms.OneSide(
                  query == null ? null : new UserSql(query, "the " + side + "'s query: "),
                  Map.of(),
                  List.of()));
    }
  }

  public static Diff of(Table source, Table target) {
    return new Diff(requireNonNull(source), requireNonNull(target));
  }

  /** Pairs rows by these columns, in place of the table's own key. */
  @CanIgnoreReturnValue
  public Diff key(String... names) {
    key = List.of(names);
    return this;
  }

  /** Compares only the key and the columns that match these patterns, as in {@code LIKE}. */
  @CanIgnoreReturnValue
  public Diff columns(String... patterns) {
    columns = List.of(patterns);
    return this;
  }

  @CanIgnoreReturnValue
  public Diff ignore(String... names) {
    ignored = List.of(names);
    return this;
  }

  /** Pairs a column with one that has another name in the target. */
  @CanIgnoreReturnValue
  public Diff rename(String inSource, String inTarget) {
    renames.put(inSource, inTarget);
    return this;
  }

  /**
   * Compares only the rows that meet a condition on each side. Both are SQL, and run as written.
   */
  @CanIgnoreReturnValue
  public Diff where(String onSource, String onTarget) {
    sourceFilter = new Filter(onSource, null);
    targetFilter = new Filter(onTarget, null);
    return this;
  }

  /** Leaves out the rows that this column marks as deleted, on whichever side has it. */
  @CanIgnoreReturnValue
  public Diff softDelete(String column) {
    softDelete = column;
    return this;
  }

  /** Has a column of the target equal an expression over the source's row, in the source's SQL. */
  @CanIgnoreReturnValue
  public Diff expect(String column, String sql) {
    transforms =
        transforms.with(
            Side.SOURCE,
            transforms.source().expecting(column, new UserSql(sql, "expect " + column + ": ")));
    return this;
  }

  /** Has a column of the source equal an expression over the target's row, in the target's SQL. */
  @CanIgnoreReturnValue
  public Diff targetExpect(String column, String sql) {
    transforms =
        transforms.with(
            Side.TARGET,
            transforms
                .target()
                .expecting(column, new UserSql(sql, "targetExpect " + column + ": ")));
    return this;
  }

  /**
   * Takes only the newest row of each key, on the side that has these columns. Later ones break
   * ties.
   */
  @CanIgnoreReturnValue
  public Diff latestBy(String... names) {
    transforms =
        new Transforms(transforms.source(), transforms.target(), List.of(names), transforms.ages());
    return this;
  }

  /**
   * Compares only the rows whose age, by a column of dates or times, lies within limits. Either may
   * be null.
   */
  @CanIgnoreReturnValue
  public Diff ages(String updateColumn, @Nullable Duration minAge, @Nullable Duration maxAge) {
    try {
      transforms =
          new Transforms(
              transforms.source(),
              transforms.target(),
              transforms.latestBy(),
              AgeLimits.of(updateColumn, minAge, maxAge));
      return this;
    } catch (LockstepException invalid) {
      throw new IllegalArgumentException(invalid.getMessage(), invalid);
    }
  }

  /** The ranges to compare at once, from 1 to 256. The default is 2. */
  @CanIgnoreReturnValue
  public Diff threads(int count) {
    if (count < 1 || count > MAX_THREADS) {
      throw new IllegalArgumentException("threads must be from 1 to " + MAX_THREADS);
    }
    threads = count;
    return this;
  }

  /** Reads at most so many rows a second from each side. */
  @CanIgnoreReturnValue
  public Diff maxRowsPerSecond(long rows) {
    if (rows < 1) {
      throw new IllegalArgumentException("the rows a second must be at least 1");
    }
    rowsPerSecond = rows;
    return this;
  }

  /** Goes on at full speed while a server is struggling. By default the diff backs off. */
  @CanIgnoreReturnValue
  public Diff ignoreLoad() {
    backsOff = false;
    return this;
  }

  /**
   * The longest wait for a change to reach the target, where the tables are being written. The
   * default is 30 seconds. With zero, every difference is reported as it is first read.
   */
  @CanIgnoreReturnValue
  public Diff maxLag(Duration longest) {
    if (longest.isNegative()) {
      throw new IllegalArgumentException("the lag must not be negative");
    }
    maxLag = longest;
    return this;
  }

  /** Gives a verdict even if a condition or a soft-delete column leaves no row to compare. */
  @CanIgnoreReturnValue
  public Diff allowEmptyTables() {
    allowEmptyTables = true;
    return this;
  }

  /** Has a listener told, on the diff's own thread, as each table begins and each range is done. */
  @CanIgnoreReturnValue
  public Diff onProgress(Consumer<Progress> listener) {
    progress = requireNonNull(listener);
    return this;
  }

  /**
   * Starts comparing in the background. The caller must close what it returns.
   *
   * @throws DiffException if a URL has no connector, or its driver is not on the class path
   */
  public Run start() {
    Scope scope =
        new Scope(key, ignored, columns, Map.copyOf(renames), false, sourceFilter, targetFilter)
            .deletedBy(softDelete)
            .transformed(transforms);
    try {
      return new Run(
          Stores.open(source.endpoint, target.endpoint, threads + 1),
          new TableSpec(source.name, target.name, scope),
          new DiffRun.Options(
              Algorithm.AUTO.fingerprint(source.endpoint, target.endpoint, null, null),
              BisectSizes.DEFAULT,
              threads,
              Long.MAX_VALUE,
              new RowRateLimiter(rowsPerSecond, threads),
              backsOff ? MaxLoad.DEFAULT : MaxLoad.OFF,
              maxLag,
              allowEmptyTables),
          progress);
    } catch (LockstepException refused) {
      throw new DiffException(refused.getMessage(), refused);
    }
  }
}
