package dev.lockstep.diff;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.failsafe.FailsafeException;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.diff.lag.LagFilter;
import dev.lockstep.diff.lag.ReplicationWait;
import dev.lockstep.diff.resume.ResumeFile;
import dev.lockstep.diff.resume.TableJournal;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.plan.EmptyFilters;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.SharedTargets;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Stores;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of {@code diff}: table after table, and then the keys that must be read again. Those come
 * last, so that all tables share one wait for replication.
 *
 * <p>It serves one call of {@link #compare}, whose thread owns it. The listener is called from the
 * threads that compare chunks too, under its own lock.
 */
public final class DiffRun {
  /**
   * How to go about it.
   *
   * @param fingerprint null to choose for each table
   * @param limit the most differences to report
   * @param maxLag the longest wait for a change to reach the target; zero to read no key again
   * @param allowEmptyTables whether a filter that leaves no row may give a verdict
   */
  public record Options(
      @Nullable Fingerprint fingerprint,
      BisectSizes tuning,
      int threads,
      long limit,
      RowRateLimiter rateLimiter,
      MaxLoad maxLoad,
      Duration maxLag,
      boolean allowEmptyTables) {
    public static final Duration MAX_LAG = Duration.ofSeconds(30);
  }

  private static final String CANCELLED = "it was cancelled";

  private final Stores stores;
  private final Options options;
  private final DiffListener listener;
  private final RetryWhileUnavailable retries;
  private final LagFilter.Context lag;
  private final AtomicLong allowed;
  private final List<TableDiff> begun = new ArrayList<>();

  /** Those of them that nothing has cut short. */
  private final List<TableDiff> whole = new ArrayList<>();

  private final List<String> oneSided = new ArrayList<>();
  private final List<String> notCompared = new ArrayList<>();
  private ReplicationWait.@Nullable Goal afterScans;
  private boolean measuring;
  private @Nullable Instant startedAt;
  private @Nullable RemoteChunkWorkers workers;
  private @Nullable ResumeFile progress;
  private @Nullable String onlyTable;
  private boolean cutShort;

  public DiffRun(Stores stores, Options options, DiffListener listener) {
    this.stores = stores;
    this.options = options;
    this.listener = listener;
    this.retries = new RetryWhileUnavailable(cause -> note("trying a range again: " + cause));
    this.lag =
        new LagFilter.Context(
            stores,
            new ReplicationWait(stores, options.maxLag()),
            retries,
            options.rateLimiter(),
            listener);
    this.allowed = new AtomicLong(options.limit());
  }

  /** Has the listener hear of the rows that are within tolerance too. */
  @CanIgnoreReturnValue
  public DiffRun measuring() {
    measuring = true;
    return this;
  }

  /** Has it compare only the pair that records call by this name, with or without its schema. */
  @CanIgnoreReturnValue
  public DiffRun only(String table) {
    onlyTable = table;
    return this;
  }

  /** Has the rows read and compared there, and not by this process's threads. */
  @CanIgnoreReturnValue
  public DiffRun on(RemoteChunkWorkers elsewhere) {
    workers = elsewhere;
    return this;
  }

  /** Has it go on from what the file holds, and add to that. */
  @CanIgnoreReturnValue
  public DiffRun resuming(ResumeFile file) {
    progress = file;
    return this;
  }

  /** Whether an error, a limit or a cancellation has left something that another run could do. */
  public boolean wasCutShort() {
    return cutShort;
  }

  /** An interrupt cancels it, and the summary then names what was left. */
  public DiffSummary compare(List<TableSpec> tables, @Nullable String heartbeat) {
    stores.freeze();
    stores.caveats().forEach(listener::note);
    LoadBackoff.protect(stores, options.maxLoad(), options.rateLimiter(), this::note);
    try {
      attempt("", () -> scan(TablePlanner.plan(stores, tables, heartbeat, this::comparison)));
      for (TableDiff run : List.copyOf(whole)) {
        end(run, run.settle(this::afterScans));
        run.notCompared().ifPresent(notCompared::add);
      }
      if (!measuring) {
        whole.forEach(run -> run.wholesaleNote().ifPresent(listener::note));
      }
      if (!options.allowEmptyTables() && notCompared.isEmpty()) {
        attempt("", this::requireMetConditions);
      }
      return new DiffSummary(
          begun.stream().map(TableDiff::counts).toList(),
          oneSided,
          notCompared,
          null,
          progress == null ? List.of() : progress.parts());
    } finally {
      begun.forEach(TableDiff::close);
    }
  }

  private void note(String text) {
    synchronized (listener) {
      listener.note(text);
    }
  }

  private void scan(Pairing pairing) {
    pairing.problems().forEach(problem -> skip("", new LockstepException(problem)));
    SharedTargets.warnings(pairing).forEach(listener::note);
    for (TablePair pair : onlyTable == null ? pairing.pairs() : pairing.only(onlyTable).pairs()) {
      Side onlyIn = pairing.onlyIn().get(pair);
      if (Thread.currentThread().isInterrupted()) {
        leaveOut(pair.id() + ": " + CANCELLED);
      } else if (allowed.get() == 0) {
        leaveOut(pair.id() + ": --limit was reached");
      } else if (onlyIn != null) {
        listener.schema(Finding.ofTable(pair.on(onlyIn).toString(), onlyIn));
        oneSided.add(pair.on(onlyIn).toString());
      } else {
        attempt(pair.id() + ": ", () -> scan(comparison(pair)));
      }
    }
  }

  private Comparison comparison(TablePair pair) {
    return new Comparison(
            new DerivedColumns(stores, retries.run(() -> stores.describe(pair))).applied(),
            measuring)
        .agedAt(this::startedAt);
  }

  /** By the source's clock. */
  public Instant startedAt() {
    if (startedAt == null) {
      Supplier<Instant> now = () -> retries.run(stores.source()::now);
      startedAt = progress == null ? now.get() : progress.startedAt(now);
    }
    return startedAt;
  }

  private void scan(Comparison comparison) {
    String table = comparison.table();
    comparison.notes().forEach(note -> listener.note(table + ": " + note));
    comparison.notCompared().forEach(column -> notCompared.add(table + ": " + column));
    if (!options.allowEmptyTables()) {
      new EmptyFilters(stores).requireLiveRows(comparison);
    }
    long seed = ThreadLocalRandom.current().nextLong();
    ChunkComparer chunks =
        new ChunkComparer(
            stores,
            comparison,
            new BisectOptions(
                options.fingerprint(), options.tuning(), seed, retries, System::nanoTime),
            options.rateLimiter());
    chunks.note().ifPresent(note -> listener.note(table + ": " + note));
    new FindingWriter(comparison, true, Long.MAX_VALUE).ofSchema().ifPresent(listener::schema);
    TableJournal journal =
        progress == null
            ? TableJournal.NONE
            : progress.journalOf(comparison, incarnations(comparison.definition().pair()));
    TableDiff run = new TableDiff(chunks, journal, lag, allowed);
    // A table that the listener refuses has no counts.
    listener.begin(comparison, chunks.fingerprint());
    begun.add(run);
    whole.add(run);
    end(
        run,
        workers == null
            ? run.scan(options.threads())
            : run.scan(
                workers,
                new RemoteChunkWorkers.Assignment(
                    comparison.definition(),
                    measuring,
                    chunks.fingerprint(),
                    options.tuning(),
                    seed,
                    options.threads(),
                    options.rateLimiter().share(),
                    options.maxLoad(),
                    journal.unread())));
  }

  private List<String> incarnations(TablePair pair) {
    return retries.run(
        () ->
            Stream.of(Side.values())
                .flatMap(
                    side ->
                        pair.shards(side).stream()
                            .flatMap(
                                shard ->
                                    shard.tables().stream()
                                        .map(
                                            stores.servers(side).get(shard.server())::incarnation)))
                .toList());
  }

  private ReplicationWait.Goal afterScans() {
    if (afterScans == null) {
      afterScans = lag.replication().goal();
    }
    return afterScans;
  }

  /** Takes note of what has cut a table short, if anything has. */
  private void end(TableDiff run, @Nullable Throwable failure) {
    if (failure == null) {
      return;
    }
    whole.remove(run);
    String rest = DiffSummary.THE_REST + run.comparison().table() + ": ";
    if (failure instanceof TableDiff.Stopped && !Thread.currentThread().isInterrupted()) {
      leaveOut(rest + (allowed.get() == 0 ? "--limit was reached" : "standard output was closed"));
    } else {
      skip(rest, failure);
    }
  }

  private void requireMetConditions() {
    Map<TablePair, Boolean> hadRows = new LinkedHashMap<>();
    for (TableDiff run : whole) {
      DiffSummary.Table counts = run.counts();
      hadRows.put(
          run.comparison().definition().pair(), counts.sourceRows() + counts.targetRows() > 0);
    }
    EmptyFilters filters = new EmptyFilters(stores);
    List<TablePair> pairs = List.copyOf(hadRows.keySet());
    Stream.concat(
            filters.unmetConditions(pairs, pair -> hadRows.getOrDefault(pair, false)).stream(),
            filters.unassignedRows(pairs).stream())
        .forEach(problem -> skip("", new LockstepException(problem)));
  }

  private void attempt(String what, Runnable step) {
    try {
      step.run();
    } catch (LockstepException | FailsafeException failure) {
      skip(what, failure);
    }
  }

  private void skip(String what, Throwable failure) {
    leaveOut(
        what + (Thread.currentThread().isInterrupted() ? CANCELLED : listener.failed(failure)));
  }

  private void leaveOut(String what) {
    cutShort = true;
    notCompared.add(what);
  }
}
