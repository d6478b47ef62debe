package dev.lockstep.watch;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.converge.Read;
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
  private static final class Overweight extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  public Read.Outcome perform(Read read) {
    try {
      Map<Side, Map<Key, Read.Found>> found = new EnumMap<>(Side.class);
      AtomicLong bytes = new AtomicLong();
      Map<Key, Map<String, Finding.Values>> details = new HashMap<>();
      Optional<Keyspace> keyspace = Keyspaces.of(stores, read.comparison());
      if (keyspace.isEmpty()) {
        read.sides().forEach(side -> found.put(side, lookUp(read, side, bytes)));
      } else {
        Stream.of(Side.values()).forEach(side -> found.put(side, new HashMap<>()));
        keyspace
            .get()
            .compare(
                read.keys().stream().map(key -> requireNonNull(key.parts().get(0))).toList(),
                mismatch -> {
                  Key key = Key.of(mismatch.key());
                  weigh(read, bytes, mismatch.weight());
                  details.put(key, Keyspaces.columns(mismatch));
                  found.forEach(
                      (side, rows) ->
                          rows.put(key, Keyspaces.found(read.comparison(), mismatch, side)));
                });
      }
      return new Read.Done(found, details, stores.source().position(), bytes.get());
    } catch (Overweight tooMuch) {
      return new Read.TooLarge();
    } catch (LockstepException failure) {
      return new Read.Failed(failure.getMessage());
    }
  }

  private Map<Key, Read.Found> lookUp(Read read, Side side, AtomicLong bytes) {
    Set<Key> wanted = new HashSet<>(read.keys());
    Map<Key, Read.Found> found = new HashMap<>();
    stores
        .on(side)
        .reader(read.comparison().projection(side))
        .lookUp(
            wanted,
            (row, version) -> {
              Key key = read.comparison().keyOf(row);
              if (!wanted.contains(key)) {
                return;
              }
              weigh(read, bytes, row.weight());
              Read.Found before = found.getOrDefault(key, new Read.Found(new ArrayList<>(1), 0));
              before.rows().add(row);
              found.put(key, new Read.Found(before.rows(), before.version() + version));
            });
    return found;
  }

  private static void weigh(Read read, AtomicLong bytes, long more) {
    if (bytes.addAndGet(more) > Read.MOST_BYTES && read.keys().size() > 1) {
      throw new Overweight();
    }
  }
}
