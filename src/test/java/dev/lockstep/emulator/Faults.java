package dev.lockstep.emulator;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * What a test has happen at the steps of the emulator's work. An action may throw a {@link
 * Refusal}, or block.
 */
public final class Faults {
  public enum Step {
    /** The login service is asked for a token. */
    GIVE_TOKEN,
    CREATE_TABLE,
    PATCH_TABLE,
    LOOK_AT_JOB,
    OPEN_UPLOAD,
    TAKE_CHUNK,
    /** A load job has been accepted, and the answer is yet to be sent. */
    ACCEPTED,
    RUN_LOAD,
    /** Before a query that reads a table. */
    RUN_QUERY,
    /** Between the statements of a transaction. */
    MID_TRANSACTION,
    READ_PAGE
  }

  private final Map<Step, Queue<Runnable>> actions = new ConcurrentHashMap<>();

  /** The actions are taken in turn, one each time that the step is reached. */
  public void at(Step step, Runnable... inTurn) {
    queue(step).addAll(List.of(inTurn));
  }

  public static Runnable refusing(int code, String reason) {
    return () -> {
      throw new Refusal(code, reason, "A fault that the test planted");
    };
  }

  /** Lets a step pass. */
  public static void none() {}

  public boolean allMet() {
    return actions.values().stream().allMatch(Queue::isEmpty);
  }

  void reach(Step step) {
    Optional.ofNullable(queue(step).poll()).ifPresent(Runnable::run);
  }

  private Queue<Runnable> queue(Step step) {
    return actions.computeIfAbsent(step, unused -> new ConcurrentLinkedQueue<>());
  }
}
