package dev.lockstep.watch.converge;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A map that the job checkpoints. */
public interface StateMap<K, V> {
  @Nullable V get(K key);

  void put(K key, V value);

  void remove(K key);

  /** The action may change other maps, but not this one. */
  void forEach(BiConsumer<K, V> action);

  void clear();
}
