package dev.lockstep.diff.keyspace;

import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.KeyMismatch;
import dev.lockstep.model.spec.TablePair;
import java.time.Duration;
import java.util.Map;

/** Hears how a {@link KeyspaceDiff} goes. Rounds and findings come from one thread. */
public interface KeyspaceDiffListener {
  /** One table's round, once it has ended. */
  record Round(
      TablePair pair,
      int number,
      boolean last,
      long keys,
      Duration took,
      Map<String, Long> equalByType) {}

  /** Where a round's conflicts go. In the last, they are the confirmed ones. */
  interface Conflicts extends AutoCloseable {
    void add(KeyMismatch mismatch);

    @Override
    void close();
  }

  Conflicts round(Round round);

  void finding(Finding finding);

  void note(String text);

  /** Shows a failure, and returns it as a sentence. */
  String failed(Throwable failure);
}
