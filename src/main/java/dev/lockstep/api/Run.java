package dev.lockstep.api;

import dev.lockstep.diff.DiffRun;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.spi.Stores;
import java.util.List;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** A diff that has been started. One thread may read its findings, and any may cancel it. */
public final class Run implements AutoCloseable {
  private final Stores stores;
  private final FindingQueue mailbox = new FindingQueue();
  private final ApiDiffListener relay;
  private final CompletableFuture<Summary> result = new CompletableFuture<>();
  private final Thread thread;
  private volatile boolean cancelled;
  private volatile boolean skipped;

  Run(Stores stores, TableSpec tables, DiffRun.Options options, Consumer<Progress> progress) {
    this.stores = stores;
    this.relay = new ApiDiffListener(mailbox, progress);
    this.thread = new Thread(() -> compare(tables, options), "lockstep-diff");
    thread.start();
  }

  private void compare(TableSpec tables, DiffRun.Options options) {
    try (stores) {
      result.complete(
          relay.summarize(new DiffRun(stores, options, relay).compare(List.of(tables), null)));
    } catch (RuntimeException | Error unexpected) {
      result.completeExceptionally(unexpected);
    } finally {
      mailbox.end();
    }
  }

  /**
   * The findings that have not been read yet, as they are found and in no set order. The diff waits
   * for a reader that is behind, so memory stays flat.
   *
   * <p>The stream ends when everything has been compared, or on {@link #cancel}. Otherwise it
   * throws a {@link DiffException} after its last finding, so that a failure is never taken for
   * equal tables.
   */
  public Stream<Finding> findings() {
    requireNoneDropped();
    return StreamSupport.stream(
        new Spliterators.AbstractSpliterator<Finding>(Long.MAX_VALUE, Spliterator.NONNULL) {
          @Override
          public boolean tryAdvance(Consumer<? super Finding> action) {
            Optional<Finding> next = next();
            next.ifPresent(action);
            return next.isPresent();
          }
        },
        false);
  }

  private void requireNoneDropped() {
    if (skipped) {
      throw new IllegalStateException("summary() has dropped the findings. Read them first");
    }
  }

  private Optional<Finding> next() {
    try {
      Finding finding = mailbox.take();
      requireNoneDropped();
      if (finding == null && !cancelled && !outcome().notCompared().isEmpty()) {
        throw new DiffException(
            "not everything was compared: " + String.join("; ", outcome().notCompared()),
            relay.firstFailure());
      }
      return Optional.ofNullable(finding);
    } catch (InterruptedException interrupted) {
      throw abandon(interrupted);
    }
  }

  /** Waits for the end. Findings that have not been read are counted, and dropped. */
  public Summary summary() {
    skipped |= mailbox.discard();
    return outcome();
  }

  private Summary outcome() {
    try {
      return result.get();
    } catch (InterruptedException interrupted) {
      throw abandon(interrupted);
    } catch (ExecutionException failed) {
      throw new DiffException("the diff failed: " + failed.getCause(), failed.getCause());
    }
  }

  private DiffException abandon(InterruptedException interrupted) {
    cancel();
    Thread.currentThread().interrupt();
    return new DiffException("the thread was interrupted, so the diff was cancelled", interrupted);
  }

  /**
   * Stops the diff and closes its connections. Unless it had ended, its verdict will not be equal.
   */
  public void cancel() {
    cancelled = true;
    thread.interrupt();
    mailbox.discard();
    stores.close();
  }

  /** Cancels the diff if it is still running. */
  @Override
  public void close() {
    cancel();
  }
}
