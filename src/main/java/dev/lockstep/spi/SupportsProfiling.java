package dev.lockstep.spi;

/** A store that can answer the questions by which differences are explained. */
public interface SupportsProfiling extends Store {
  Profiler profiler();
}
