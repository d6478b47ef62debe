package dev.lockstep.job.state;

import dev.lockstep.watch.converge.StateMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.state.MapState;
import org.jspecify.annotations.Nullable;

/**
 * One table's map in Flink's state, with writes held back until the next checkpoint. Most doubts
 * are raised and cleared between two checkpoints, and so never reach RocksDB. Those that a
 * checkpoint catches stay in memory too while there is room, so that nothing need be looked up
 * there. The operator's current key must be the table's.
 */
public final class CachedState<K, V> implements StateMap<K, V> {
  /** {@code inState} is whether the state has the key, and {@code written} whether this value. */
  private record Held<V>(V value, boolean inState, boolean written) {}

  private final MapState<K, V> state;
  private final int maxHeld;
  private final Map<K, Held<V>> held = new HashMap<>();

  /** The number of entries that the state has and memory does not. */
  private long unheld;

  /** {@code stored} is the number of entries that the state holds. */
  public CachedState(MapState<K, V> state, long stored, int maxHeld) {
    this.state = state;
    this.unheld = stored;
    this.maxHeld = maxHeld;
  }

  @Override
  public @Nullable V get(K key) {
    Held<V> entry = held.get(key);
    if (entry != null) {
      return entry.value();
    }
    return unheld == 0 ? null : access(() -> Optional.ofNullable(state.get(key))).orElse(null);
  }

  @Override
  public void put(K key, V value) {
    held.compute(key, (same, old) -> new Held<>(value, takeOver(key, old), false));
    if (held.size() > maxHeld) {
      flush();
      unheld += held.size();
      held.clear();
    }
  }

  @Override
  public void remove(K key) {
    if (takeOver(key, held.remove(key))) {
      var unused =
          access(
              () -> {
                state.remove(key);
                return true;
              });
    }
  }

  @Override
  public void forEach(BiConsumer<K, V> action) {
    flush();
    access(state::entries).forEach(entry -> action.accept(entry.getKey(), entry.getValue()));
  }

  @Override
  public void clear() {
    held.clear();
    state.clear();
    unheld = 0;
  }

  public void flush() {
    Map<K, V> unwritten = new HashMap<>();
    held.replaceAll(
        (key, entry) -> {
          if (entry.written()) {
            return entry;
          }
          unwritten.put(key, entry.value());
          return new Held<>(entry.value(), true, true);
        });
    var unused =
        access(
            () -> {
              if (!unwritten.isEmpty()) {
                state.putAll(unwritten);
              }
              return true;
            });
  }

  /** Whether the state has the key, which from now on does not count as unheld. */
  private boolean takeOver(K key, @Nullable Held<V> entry) {
    if (entry != null) {
      return entry.inState();
    }
    boolean inState = unheld > 0 && access(() -> state.contains(key));
    unheld -= inState ? 1 : 0;
    return inState;
  }

  private static <T> T access(Callable<T> call) {
    try {
      return call.call();
    } catch (Exception failure) {
      throw new IllegalStateException("the state backend failed", failure);
    }
  }
}
