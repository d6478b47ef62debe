package dev.lockstep.job.operator;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Side;
import dev.lockstep.watch.converge.ConvergerInput;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Puts one table's runs of changes back in their streams' order, after they have been digested side
 * by side. It is empty at a checkpoint, whose barrier follows every run. One thread owns it.
 */
final class RunSequencer {
  private record Origin(Side side, int server) {}

  private final Map<ConvergerInput.RunId, ConvergerInput.ChangeRun> arrived = new HashMap<>();

  /** For each stream that waits for a run, the place of that run and all that has come since. */
  private final Map<Origin, Deque<ConvergerInput>> waiting = new HashMap<>();

  void accept(ConvergerInput input, Consumer<ConvergerInput> inOrder) {
    if (input instanceof ConvergerInput.ChangeRun run) {
      arrived.put(run.id(), run);
      release(new Origin(run.id().side(), run.id().server()), inOrder);
    } else if (input instanceof ConvergerInput.RunId place) {
      waiting
          .computeIfAbsent(new Origin(place.side(), place.server()), unused -> new ArrayDeque<>())
          .addLast(place);
      release(new Origin(place.side(), place.server()), inOrder);
    } else if (!waiting.isEmpty()
        && input instanceof ConvergerInput.Streamed streamed
        && waiting.containsKey(new Origin(streamed.side(), streamed.server()))) {
      requireNonNull(waiting.get(new Origin(streamed.side(), streamed.server()))).addLast(streamed);
    } else {
      inOrder.accept(input);
    }
  }

  boolean isEmpty() {
    return arrived.isEmpty() && waiting.isEmpty();
  }

  private void release(Origin stream, Consumer<ConvergerInput> inOrder) {
    Deque<ConvergerInput> queue = waiting.get(stream);
    while (queue != null && !queue.isEmpty()) {
      ConvergerInput next =
          queue.getFirst() instanceof ConvergerInput.RunId place
              ? arrived.remove(place)
              : queue.getFirst();
      if (next == null) {
        return;
      }
      queue.removeFirst();
      inOrder.accept(next);
    }
    waiting.remove(stream);
  }
}
