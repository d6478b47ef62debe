package dev.lockstep.diff.keyspace;

import static java.util.Objects.requireNonNull;

import dev.lockstep.diff.RetryWhileUnavailable;
import dev.lockstep.diff.lag.ReplicationWait;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.KeyMismatch;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.plan.EmptyFilters;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.spi.Stores;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/**
 * One comparison of two keyspaces. Each later round waits for the barrier, as a watch's does, and
 * reads what still differs. A difference is a finding if every look found it the same, and is gone
 * once a look finds none. A key that does neither is being written, and is not judged.
 *
 * <p>It serves one call of {@link #compare}, whose thread owns it. Closing it removes its temporary
 * files.
 */
public final class KeyspaceDiff implements AutoCloseable {
  /**
   * How to go about it.
   *
   * @param maxLag the longest wait for a barrier
   */
  public record Options(
      int rounds,
      Duration interval,
      Duration maxLag,
      int threads,
      long keysPerSecond,
      Keyspace.Options keyspace,
      boolean allowEmptyTables) {}

  /**
   * A value that flips and flips back could fool a few looks, so the last round takes so many more.
   */
  private static final int CONFIRMING_LOOKS = 6;

  /** Among more differences than this, one false one is not worth those looks. */
  private static final long MAX_CONFIRMED = 100_000;

  private final Stores stores;
  private final Options options;
  private final KeyspaceDiffListener listener;
  private final RetryWhileUnavailable retries;
  private final ReplicationWait replication;
  private final List<KeyspaceRounds> tables = new ArrayList<>();
  private final List<KeyspaceRounds> live = new ArrayList<>();
  private final Map<KeyspaceRounds, Evidence> evidence = new HashMap<>();
  private final Map<KeyspaceRounds, Map<Finding.Type, Long>> found = new HashMap<>();
  private final List<String> oneSided = new ArrayList<>();
  private final List<String> notCompared = new ArrayList<>();

  public KeyspaceDiff(Stores stores, Options options, KeyspaceDiffListener listener) {
    this.stores = stores;
    this.options = options;
    this.listener = listener;
    this.retries = new RetryWhileUnavailable(cause -> listener.note("trying again: " + cause));
    this.replication = new ReplicationWait(stores, options.maxLag());
  }

  public DiffSummary compare(List<TableSpec> specs) throws InterruptedException {
    try {
      pair(specs);
    } catch (LockstepException failure) {
      notCompared.add(listener.failed(failure));
    }
    eachLive(KeyspaceRounds::scan);
    for (int round = 1; round <= options.rounds(); round++) {
      int number = round;
      if (round > 1) {
        live.forEach(KeyspaceRounds::beginRound);
        Thread.sleep(inDoubt() == 0 ? 0 : options.interval().toMillis());
        eachLive(table -> lookAgain(table, number == options.rounds()));
      }
      List.copyOf(live).forEach(table -> report(table, number));
    }
    if (notCompared.isEmpty() && !options.allowEmptyTables()) {
      requireMatchingKeys();
    }
    return new DiffSummary(tables.stream().map(this::counts).toList(), oneSided, notCompared);
  }

  private void pair(List<TableSpec> specs) {
    Pairing pairing = TablePlanner.plan(stores, specs, null);
    pairing
        .problems()
        .forEach(problem -> notCompared.add(listener.failed(new LockstepException(problem))));
    for (TablePair pair : pairing.pairs()) {
      Side onlyIn = pairing.onlyIn().get(pair);
      if (onlyIn == null) {
        tables.add(
            new KeyspaceRounds(
                pair, stores.keyspace(pair, options.keyspace()).orElseThrow(), options, retries));
      } else {
        listener.finding(Finding.ofTable(pair.on(onlyIn).toString(), onlyIn));
        oneSided.add(pair.on(onlyIn).toString());
      }
    }
    live.addAll(tables);
  }

  /** The filter is one for all databases, so it is enough that it matches a key in any. */
  private void requireMatchingKeys() {
    if (tables.stream().allMatch(table -> table.keys(Side.SOURCE) + table.keys(Side.TARGET) == 0)
        && found.isEmpty()) {
      new EmptyFilters(stores)
          .unmetConditions(tables.stream().map(KeyspaceRounds::pair).toList(), pair -> false)
          .forEach(problem -> notCompared.add(listener.failed(new LockstepException(problem))));
    }
  }

  private long inDoubt() {
    return live.stream().mapToLong(table -> table.doubts().size()).sum();
  }

  /** A table that fails is given up, and its doubts with it. */
  private void eachLive(Consumer<KeyspaceRounds> step) {
    for (KeyspaceRounds table : List.copyOf(live)) {
      try {
        step.accept(table);
      } catch (LockstepException failure) {
        live.remove(table);
        notCompared.add(DiffSummary.THE_REST + table.pair().id() + ": " + listener.failed(failure));
      }
    }
  }

  /**
   * Past a barrier, what a key was in earlier rounds no longer matters, so one that has changed
   * gets a fresh start.
   */
  private void lookAgain(KeyspaceRounds table, boolean last) {
    look(table, Optional::of);
    if (!last) {
      return;
    }
    boolean fresh = evidence.get(table) == Evidence.BARRIER;
    if (table.doubts().size() > MAX_CONFIRMED) {
      look(
          table,
          doubt ->
              fresh && !doubt.hasStood()
                  ? Optional.of(KeyDoubt.of(doubt.mismatch()))
                  : Optional.empty());
      return;
    }
    look(table, doubt -> Optional.of(fresh ? KeyDoubt.of(doubt.mismatch()) : doubt));
    for (int look = 0; look < CONFIRMING_LOOKS; look++) {
      look(
          table,
          doubt ->
              Optional.of(doubt)
                  .filter(each -> each.mismatch().nature() != KeyMismatch.Nature.OPAQUE));
    }
  }

  private void look(KeyspaceRounds table, Function<KeyDoubt, Optional<KeyDoubt>> prepare) {
    if (table.doubts().size() > 0) {
      evidence.put(table, retries.run(() -> awaitBarrier(table.pair())));
      table.lookAgain(prepare);
    }
  }

  private Evidence awaitBarrier(TablePair pair) {
    if (replication.carrier(pair).isEmpty()) {
      return Evidence.TIMEOUT;
    } else if (replication.await(pair, replication.goal())) {
      return Evidence.BARRIER;
    }
    throw new LockstepException(
        "replication is lagging: the target is a replica, and has not caught up in %d s. Look at its link, or raise --max-lag"
            .formatted(options.maxLag().toSeconds()));
  }

  private void report(KeyspaceRounds table, int number) {
    KeyspaceDiffListener.Round round = table.round(number);
    Map<String, List<String>> examples = new TreeMap<>();
    Map<String, Long> unjudged = new HashMap<>();
    try (KeyspaceDiffListener.Conflicts conflicts = listener.round(round)) {
      table
          .doubts()
          .forEach(
              doubt -> {
                KeyMismatch mismatch = doubt.mismatch();
                if (!round.last()) {
                  conflicts.add(mismatch);
                } else if (doubt.hasStood()) {
                  conflicts.add(doubt.confirmed());
                  announce(table, doubt.confirmed());
                } else {
                  String why =
                      mismatch.nature() == KeyMismatch.Nature.OPAQUE
                          ? "of the type "
                              + mismatch.type()
                              + ", which is known only by its dump, and the dumps are not identical"
                          : "that differed and kept changing, so that no round could judge";
                  if (unjudged.merge(why, 1L, Long::sum) <= 10) {
                    examples
                        .computeIfAbsent(why, unused -> new ArrayList<>())
                        .add(StringUtils.abbreviate(mismatch.key(), 100));
                  }
                }
              });
    }
    examples.forEach(
        (why, keys) -> {
          long count = requireNonNull(unjudged.get(why));
          notCompared.add(
              String.format(
                  Locale.ROOT,
                  "%s: %,d %s %s: %s%s",
                  table.pair().id(),
                  count,
                  count == 1 ? "key" : "keys",
                  why,
                  String.join(", ", keys),
                  count > keys.size() ? ", ..." : ""));
        });
  }

  private void announce(KeyspaceRounds table, KeyMismatch mismatch) {
    found
        .computeIfAbsent(table, unused -> new EnumMap<>(Finding.Type.class))
        .merge(mismatch.kind(), 1L, Long::sum);
    Evidence how = evidence.get(table);
    listener.finding(
        new Finding(
            Finding.State.OPEN,
            table.pair().id(),
            Map.of(Keyspace.KEY, mismatch.key()),
            mismatch.kind(),
            mismatch.columns(),
            false,
            how,
            how == null ? 0 : options.rounds(),
            null));
  }

  private DiffSummary.Table counts(KeyspaceRounds table) {
    Map<Finding.Type, Long> kinds = found.getOrDefault(table, Map.of());
    return new DiffSummary.Table(
        table.pair().id(),
        Fingerprint.STREAMED,
        table.keys(Side.SOURCE),
        table.keys(Side.TARGET),
        kinds.getOrDefault(Finding.Type.MISSING, 0L),
        kinds.getOrDefault(Finding.Type.EXTRA, 0L),
        kinds.getOrDefault(Finding.Type.CHANGED, 0L),
        0,
        0);
  }

  @Override
  public void close() {
    tables.forEach(KeyspaceRounds::close);
  }
}
