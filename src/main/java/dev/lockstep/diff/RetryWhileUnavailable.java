package dev.lockstep.diff;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.model.UnavailableException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Tries a step again while a server is away. Once a server has stayed away, steps get one attempt
 * until one succeeds, so that a run of many tables does not wait for each.
 */
public final class RetryWhileUnavailable implements BisectOptions.Attempts {
  private static final int RETRIES = 4;

  private final RetryPolicy<Object> policy;
  private volatile boolean givenUp;

  public RetryWhileUnavailable(Consumer<String> retrying) {
    this.policy =
        RetryPolicy.builder()
            .handle(UnavailableException.class)
            .abortOn(failure -> givenUp || Thread.currentThread().isInterrupted())
            .withBackoff(Duration.ofMillis(500), Duration.ofSeconds(4))
            .withMaxRetries(RETRIES)
            .onRetryScheduled(event -> retrying.accept(event.getLastException().getMessage()))
            .onRetriesExceeded(event -> givenUp = true)
            .build();
  }

  @Override
  public <T> T run(Supplier<T> step) {
    T result = Failsafe.with(policy).get(step::get);
    givenUp = false;
    return result;
  }
}
