package dev.lockstep.connector.redis;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Side;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Gathers calls to both sides, so that the steps of many keys share each round trip. For one
 * thread.
 */
final class CallPipeline {
  /** One side's database. */
  record End(Deployment deployment, int database) {}

  private final Map<Side, End> ends;
  private final Map<Side, List<RedisCall>> calls = new EnumMap<>(Side.class);
  private List<Runnable> steps = new ArrayList<>();

  CallPipeline(Map<Side, End> ends) {
    this.ends = ends;
  }

  RedisCall ask(Side side, RedisCall call) {
    calls.computeIfAbsent(side, unused -> new ArrayList<>()).add(call);
    return call;
  }

  /** Runs a step once the calls so far have their replies. It may ask for more. */
  void then(Runnable step) {
    steps.add(step);
  }

  /** Goes on until nothing is left to ask or do. */
  void drain() {
    while (!calls.isEmpty() || !steps.isEmpty()) {
      List<Runnable> replies = new ArrayList<>();
      calls.forEach(
          (side, asked) -> {
            End end = requireNonNull(ends.get(side));
            replies.add(end.deployment.send(end.database, asked));
          });
      calls.clear();
      replies.forEach(Runnable::run);
      List<Runnable> due = steps;
      steps = new ArrayList<>();
      due.forEach(Runnable::run);
    }
  }
}
