package dev.lockstep.spi;

/** A store into which new ranges of keys can be loaded. */
public interface SupportsLoading extends Store {
  Warehouse warehouse();
}
