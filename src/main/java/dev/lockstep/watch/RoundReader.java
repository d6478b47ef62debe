package dev.lockstep.watch;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.converge.RoundRead;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Carries out the reads of rounds. Safe for use by several threads. */
public record RoundReader(Stores stores) {
  private static final class TooLargeException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  public RoundRead.Outcome perform(RoundRead read) {
    try {
      Map<Side, Map<Key, RoundRead.Found>> found = new EnumMap<>(Side.class);
      AtomicLong bytes = new AtomicLong();
      Map<Key, Map<String, Finding.Values>> details = new HashMap<>();
      Optional<Keyspace> keyspace = KeyspaceAdapter.of(stores, read.comparison());
      if (keyspace.isEmpty()) {
        Comparison comparison = read.comparison().agedAt(stores.source()::now);
        read.sides().forEach(side -> found.put(side, lookUp(read, comparison, side, bytes)));
        // A row that is too young on either side is not compared, though its old version may not
        // be.
        comparison
            .tooYoung()
            .ifPresent(
                young ->
                    Stream.of(Side.values())
                        .flatMap(side -> lookUp(read, young, side, bytes).keySet().stream())
                        .forEach(key -> found.values().forEach(rows -> rows.remove(key))));
      } else {
        Stream.of(Side.values()).forEach(side -> found.put(side, new HashMap<>()));
        keyspace
            .get()
            .compare(
                read.keys().stream().map(key -> requireNonNull(key.parts().get(0))).toList(),
                mismatch -> {
                  Key key = Key.of(mismatch.key());
                  countBytes(read, bytes, mismatch.weight());
                  details.put(key, KeyspaceAdapter.columns(mismatch));
                  found.forEach(
                      (side, rows) ->
                          rows.put(key, KeyspaceAdapter.found(read.comparison(), mismatch, side)));
                });
      }
      return new RoundRead.Done(
          found,
          details,
          stores.source().position(),
          read.targetPosition() ? stores.target().position() : Position.NONE,
          bytes.get());
    } catch (TooLargeException tooMuch) {
      return new RoundRead.TooLarge();
    } catch (LockstepException failure) {
      return new RoundRead.Failed(failure.getMessage());
    }
  }

  private Map<Key, RoundRead.Found> lookUp(
      RoundRead read, Comparison comparison, Side side, AtomicLong bytes) {
    Set<Key> wanted = new HashSet<>(read.keys());
    Map<Key, RoundRead.Found> found = new HashMap<>();
    stores
        .reader(side, comparison.projection(side))
        .lookUp(
            wanted,
            (row, version) -> {
              Key key = read.comparison().keyOf(row);
              if (!wanted.contains(key)) {
                return;
              }
              countBytes(read, bytes, row.weight());
              RoundRead.Found before =
                  found.getOrDefault(key, new RoundRead.Found(new ArrayList<>(1), 0));
              before.rows().add(row);
              found.put(key, new RoundRead.Found(before.rows(), before.version() + version));
            });
    return found;
  }

  private static void countBytes(RoundRead read, AtomicLong bytes, long more) {
    if (bytes.addAndGet(more) > RoundRead.MAX_BYTES && read.keys().size() > 1) {
      throw new TooLargeException();
    }
  }
}
