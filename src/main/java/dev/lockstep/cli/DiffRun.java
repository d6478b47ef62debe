package dev.lockstep.cli;

import dev.lockstep.bisect.Bisector;
import dev.lockstep.bisect.Chunk;
import dev.lockstep.bisect.Tally;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.model.Finding;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Summary;
import dev.lockstep.model.TablePair;
import dev.lockstep.model.TableSpec;
import dev.lockstep.spi.Pairing;
import dev.lockstep.spi.Stores;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of {@code diff}: table after table, each in chunks on a pool of threads. */
final class DiffRun {
  record Options(
      @Nullable Fingerprint fingerprint, int threads, long limit, boolean values, boolean debug) {}

  /** Ends a chunk's reading from inside. */
  private static final class Stopped extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final Stores stores;
  private final Options options;
  private final Consumer<Finding> out;
  private final List<Summary.Table> compared = new ArrayList<>();
  private final List<String> notCompared = new ArrayList<>();
  private long printed;

  DiffRun(Stores stores, Options options, Consumer<Finding> out) {
    this.stores = stores;
    this.options = options;
    this.out = out;
  }

  Summary compare(List<TableSpec> tables, @Nullable String heartbeat) throws InterruptedException {
    Pairing pairing = new Pairing(List.of(), List.of());
    try {
      pairing = Pairing.of(stores, tables, heartbeat);
    } catch (LockstepException failure) {
      skip("", failure);
    }
    pairing.problems().forEach(problem -> skip("", new LockstepException(problem)));
    for (TablePair pair : pairing.pairs()) {
      if (printed >= options.limit()) {
        notCompared.add(pair.id() + ": --limit was reached");
        continue;
      }
      try {
        Comparison comparison = new Comparison(stores.describe(pair));
        comparison.notes().forEach(note -> Console.note("note: " + pair.id() + ": " + note));
        new TableRun(
                Bisector.of(
                    stores,
                    comparison,
                    options.fingerprint(),
                    ThreadLocalRandom.current().nextLong()))
            .run();
      } catch (LockstepException failure) {
        skip(pair.id() + ": ", failure);
      }
    }
    return new Summary(compared, notCompared);
  }

  private void skip(String what, Throwable failure) {
    Console.failure(failure, options.debug());
    notCompared.add(Console.safe(what + Console.explain(failure)));
  }

  private final class TableRun {
    private final Bisector bisector;
    private final Comparison comparison;
    private final FindingWriter writer;
    private final ProgressLine progress;
    private final Map<Finding.Type, Long> counts = new EnumMap<>(Finding.Type.class);
    private Tally tally = Tally.NONE;
    private boolean stopped;

    TableRun(Bisector bisector) {
      this.bisector = bisector;
      this.comparison = bisector.comparison();
      this.writer = new FindingWriter(comparison, options.values(), Long.MAX_VALUE);
      this.progress =
          new ProgressLine(comparison.table(), comparison.definition().source().estimatedRows());
    }

    void run() throws InterruptedException {
      ExecutorService pool = Executors.newFixedThreadPool(options.threads());
      Throwable failure = null;
      try (progress) {
        writer.ofSchema().ifPresent(this::print);
        compareChunks(new ExecutorCompletionService<>(pool));
      } catch (ExecutionException inChunk) {
        failure = inChunk.getCause();
      } catch (LockstepException | Stopped onThisThread) {
        failure = onThisThread;
      } finally {
        stop();
        pool.shutdownNow();
      }
      if (failure instanceof Stopped) {
        notCompared.add(
            "the rest of "
                + comparison.table()
                + ": "
                + (printed >= options.limit()
                    ? "--limit was reached"
                    : "standard output was closed"));
      } else if (failure != null) {
        skip("the rest of " + comparison.table() + ": ", failure);
      }
      compared.add(
          new Summary.Table(
              comparison.table(),
              bisector.fingerprint(),
              tally.sourceRows(),
              tally.targetRows(),
              count(Finding.Type.MISSING),
              count(Finding.Type.EXTRA),
              count(Finding.Type.CHANGED),
              count(Finding.Type.SCHEMA)));
    }

    /** Cuts chunks on this thread, one ahead of the pool. */
    private void compareChunks(ExecutorCompletionService<Tally> pool)
        throws InterruptedException, ExecutionException {
      Chunk next = bisector.chunkFrom(null);
      int running = 0;
      while (next != null || running > 0) {
        if (next != null && running <= options.threads()) {
          Chunk chunk = next;
          var unused =
              pool.submit(
                  () -> bisector.compare(chunk, difference -> print(writer.of(difference))));
          running++;
          next = chunk.isLast() ? null : bisector.chunkFrom(chunk.range().upper());
        } else {
          tally = tally.plus(pool.take().get());
          running--;
          progress.advanceTo(tally.sourceRows());
        }
      }
    }

    private synchronized void print(Finding finding) {
      if (stopped || printed >= options.limit() || System.out.checkError()) {
        throw new Stopped();
      }
      progress.around(() -> out.accept(finding));
      counts.merge(finding.kind(), 1L, Long::sum);
      printed++;
    }

    private synchronized void stop() {
      stopped = true;
    }

    private synchronized long count(Finding.Type kind) {
      return counts.getOrDefault(kind, 0L);
    }
  }
}
