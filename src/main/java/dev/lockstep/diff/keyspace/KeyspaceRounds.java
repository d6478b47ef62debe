package dev.lockstep.diff.keyspace;

import static java.util.Objects.requireNonNull;

import dev.lockstep.diff.RetryWhileUnavailable;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.KeyMismatch;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Keyspace;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** One table's looks: at every key first, and then at those that still differ. */
final class KeyspaceRounds implements AutoCloseable {
  private final TablePair pair;
  private final Keyspace keyspace;
  private final KeyspaceDiff.Options options;
  private final RetryWhileUnavailable retries;
  private final Map<Side, Long> counts = new EnumMap<>(Side.class);
  private final Map<String, Long> equal = new ConcurrentHashMap<>();
  private KeyDoubtFiles doubts = new KeyDoubtFiles();
  private long looked;
  private long nanos;

  KeyspaceRounds(
      TablePair pair,
      Keyspace keyspace,
      KeyspaceDiff.Options options,
      RetryWhileUnavailable retries) {
    this.pair = pair;
    this.keyspace = keyspace;
    this.options = options;
    this.retries = retries;
  }

  TablePair pair() {
    return pair;
  }

  KeyDoubtFiles doubts() {
    return doubts;
  }

  long keys(Side side) {
    return counts.getOrDefault(side, 0L);
  }

  void scan() {
    Keyspace.Scan scan = keyspace.scan();
    Keyspace.Results results = counting(mismatch -> doubts.add(KeyDoubt.of(mismatch)));
    work(
        (workers, rateLimiter) -> {
          for (Optional<Keyspace.Page> next = retries.run(scan::next);
              next.isPresent();
              next = retries.run(scan::next)) {
            Keyspace.Page page = next.get();
            if (page.side() == Side.TARGET && !counts.containsKey(Side.TARGET)) {
              workers.awaitAll();
              OptionalLong size =
                  doubts.size() == 0 ? retries.run(scan::sharedSize) : OptionalLong.empty();
              if (size.isPresent()) {
                counts.put(Side.TARGET, size.getAsLong());
                return;
              }
            }
            counts.merge(page.side(), page.repeated() ? 0L : page.size(), Long::sum);
            looked += page.side() == Side.SOURCE ? page.size() : 0;
            rateLimiter.acquire(Side.SOURCE, page.size());
            workers.submit(() -> retried(() -> keyspace.compare(page, results)));
          }
        });
  }

  /** {@code prepare} gives the doubt to look at again, or none to carry it over as it is. */
  void lookAgain(Function<KeyDoubt, Optional<KeyDoubt>> prepare) {
    try (KeyDoubtFiles before = doubts) {
      doubts = new KeyDoubtFiles();
      work(
          (workers, rateLimiter) ->
              before.inBatches(
                  options.keyspace().batch(),
                  batch -> {
                    Map<String, KeyDoubt> byKey = new LinkedHashMap<>();
                    batch.forEach(
                        doubt ->
                            prepare
                                .apply(doubt)
                                .ifPresentOrElse(
                                    due -> byKey.put(due.mismatch().key(), due),
                                    () -> doubts.add(doubt)));
                    Keyspace.Results results =
                        counting(
                            now ->
                                requireNonNull(byKey.get(now.key()))
                                    .after(now)
                                    .ifPresent(doubts::add));
                    rateLimiter.acquire(Side.SOURCE, byKey.size());
                    workers.submit(
                        () ->
                            retried(
                                () ->
                                    keyspace.recheck(
                                        byKey.values().stream().map(KeyDoubt::mismatch).toList(),
                                        results)));
                  }));
    }
  }

  /** Begins the figures of a later round. */
  void beginRound() {
    looked = doubts.size();
    nanos = 0;
    equal.clear();
  }

  KeyspaceDiffListener.Round round(int number) {
    return new KeyspaceDiffListener.Round(
        pair,
        number,
        number == options.rounds(),
        looked,
        Duration.ofNanos(nanos),
        Map.copyOf(equal));
  }

  private void work(BiConsumer<WorkerPool, RowRateLimiter> feeding) {
    long began = System.nanoTime();
    try (WorkerPool workers = new WorkerPool(options.threads())) {
      feeding.accept(workers, new RowRateLimiter(options.keysPerSecond(), 1));
      workers.awaitAll();
    } finally {
      nanos += System.nanoTime() - began;
    }
  }

  private void retried(Runnable step) {
    var unused =
        retries.run(
            () -> {
              step.run();
              return true;
            });
  }

  private Keyspace.Results counting(Consumer<KeyMismatch> differing) {
    return new Keyspace.Results() {
      @Override
      public void equal(String type, int keys) {
        equal.merge(type, (long) keys, Long::sum);
      }

      @Override
      public void differs(KeyMismatch mismatch) {
        differing.accept(mismatch);
      }
    };
  }

  @Override
  public void close() {
    doubts.close();
  }
}
