package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.toSet;

import java.util.Set;
import java.util.stream.Stream;

/** Which transactions a query can see. Ids are 32 bits wide, as in the stream, and wrap around. */
record TransactionSnapshot(int end, Set<Integer> running) {
  /** Reads {@code xmin:xmax:running,running}. */
  static TransactionSnapshot parse(String text) {
    String[] parts = text.split(":", -1);
    return new TransactionSnapshot(
        (int) Long.parseLong(parts[1]),
        Stream.of(parts[2].split(","))
            .filter(id -> !id.isEmpty())
            .map(id -> (int) Long.parseLong(id))
            .collect(toSet()));
  }

  boolean sees(int committed) {
    return committed - end < 0 && !running.contains(committed);
  }
}
