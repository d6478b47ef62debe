package dev.lockstep.spi.write;

import dev.lockstep.spi.Store;

/** A store into which new ranges of keys can be loaded. */
public interface SupportsLoading extends Store {
  Warehouse warehouse();
}
