package dev.lockstep.load;

/** The clock, in epoch milliseconds. */
public interface LoadClock {
  long now();

  void sleep(long millis);
}
