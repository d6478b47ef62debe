package dev.lockstep.diff.keyspace;

import static java.util.Objects.requireNonNull;

import dev.lockstep.diff.Pace;
import dev.lockstep.diff.Retries;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Mismatch;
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
final class TableRounds implements AutoCloseable {
  private final TablePair pair;
  private final Keyspace keyspace;
  private final KeyRun.Options options;
  private final Retries retries;
  private final Map<Side, Long> counts = new EnumMap<>(Side.class);
  private final Map<String, Long> equal = new ConcurrentHashMap<>();
  private Doubts doubts = new Doubts();
  private long looked;
  private long nanos;

  TableRounds(TablePair pair, Keyspace keyspace, KeyRun.Options options, Retries retries) {
    this.pair = pair;
    this.keyspace = keyspace;
    this.options = options;
    this.retries = retries;
  }

  TablePair pair() {
    return pair;
  }

  Doubts doubts() {
    return doubts;
  }

  long keys(Side side) {
    return counts.getOrDefault(side, 0L);
  }

  void scan() {
    Keyspace.Scan scan = keyspace.scan();
    Keyspace.Results results = counting(mismatch -> doubts.add(Doubt.of(mismatch)));
    work(
        (crew, pace) -> {
          for (Optional<Keyspace.Page> next = retries.run(scan::next);
              next.isPresent();
              next = retries.run(scan::next)) {
            Keyspace.Page page = next.get();
            if (page.side() == Side.TARGET && !counts.containsKey(Side.TARGET)) {
              crew.awaitAll();
              OptionalLong size =
                  doubts.size() == 0 ? retries.run(scan::sharedSize) : OptionalLong.empty();
              if (size.isPresent()) {
                counts.put(Side.TARGET, size.getAsLong());
                return;
              }
            }
            counts.merge(page.side(), page.repeated() ? 0L : page.size(), Long::sum);
            looked += page.side() == Side.SOURCE ? page.size() : 0;
            pace.pay(Side.SOURCE, page.size());
            crew.submit(() -> retried(() -> keyspace.compare(page, results)));
          }
        });
  }

  /** {@code prepare} gives the doubt to look at again, or none to carry it over as it is. */
  void lookAgain(Function<Doubt, Optional<Doubt>> prepare) {
    try (Doubts before = doubts) {
      doubts = new Doubts();
      work(
          (crew, pace) ->
              before.inBatches(
                  options.keyspace().batch(),
                  batch -> {
                    Map<String, Doubt> byKey = new LinkedHashMap<>();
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
                    pace.pay(Side.SOURCE, byKey.size());
                    crew.submit(
                        () ->
                            retried(
                                () ->
                                    keyspace.recheck(
                                        byKey.values().stream().map(Doubt::mismatch).toList(),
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

  KeyListener.Round round(int number) {
    return new KeyListener.Round(
        pair,
        number,
        number == options.rounds(),
        looked,
        Duration.ofNanos(nanos),
        Map.copyOf(equal));
  }

  private void work(BiConsumer<Crew, Pace> feeding) {
    long began = System.nanoTime();
    try (Crew crew = new Crew(options.threads())) {
      feeding.accept(crew, new Pace(options.keysPerSecond(), 1));
      crew.awaitAll();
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

  private Keyspace.Results counting(Consumer<Mismatch> differing) {
    return new Keyspace.Results() {
      @Override
      public void equal(String type, int keys) {
        equal.merge(type, (long) keys, Long::sum);
      }

      @Override
      public void differs(Mismatch mismatch) {
        differing.accept(mismatch);
      }
    };
  }

  @Override
  public void close() {
    doubts.close();
  }
}
