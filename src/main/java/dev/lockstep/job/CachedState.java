package dev.lockstep.job;

import dev.lockstep.converge.StateMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.state.MapState;
import org.jspecify.annotations.Nullable;

/**
 * One table's map in Flink's state, with writes held back until the next checkpoint. Most doubts
 * are raised and cleared between two checkpoints, and so never reach RocksDB. The operator's
 * current key must be the table's.
 */
final class CachedState<K, V> implements StateMap<K, V> {
  private static final int MOST_PENDING = 8192;

  private record Pending<V>(V value, boolean replaces) {}

  private final MapState<K, V> state;
  private final Map<K, Pending<V>> pending = new HashMap<>();
  private long stored;

  /** {@code stored} is the number of entries that the state holds. */
  CachedState(MapState<K, V> state, long stored) {
    this.state = state;
    this.stored = stored;
  }

  @Override
  public @Nullable V get(K key) {
    Pending<V> write = pending.get(key);
    if (write != null) {
      return write.value();
    }
    return stored == 0 ? null : access(() -> Optional.ofNullable(state.get(key))).orElse(null);
  }

  @Override
  public void put(K key, V value) {
    pending.put(key, new Pending<>(value, isStored(key, pending.get(key))));
    if (pending.size() > MOST_PENDING) {
      flush();
    }
  }

  @Override
  public void remove(K key) {
    if (isStored(key, pending.remove(key))) {
      stored =
          access(
              () -> {
                state.remove(key);
                return stored - 1;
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
    pending.clear();
    state.clear();
    stored = 0;
  }

  void flush() {
    if (pending.isEmpty()) {
      return;
    }
    Map<K, V> values = new HashMap<>();
    pending.forEach((key, write) -> values.put(key, write.value()));
    stored =
        access(
            () -> {
              state.putAll(values);
              return stored + pending.values().stream().filter(write -> !write.replaces()).count();
            });
    pending.clear();
  }

  private boolean isStored(K key, @Nullable Pending<V> write) {
    return write == null ? stored > 0 && access(() -> state.contains(key)) : write.replaces();
  }

  private static <T> T access(Callable<T> call) {
    try {
      return call.call();
    } catch (Exception failure) {
      throw new IllegalStateException("the state backend failed", failure);
    }
  }
}
