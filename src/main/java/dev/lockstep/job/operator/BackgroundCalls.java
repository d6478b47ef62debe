package dev.lockstep.job.operator;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** Runs an operator's slow calls on other threads, and hands the results to the task's thread. */
final class BackgroundCalls implements AutoCloseable {
  private final MailboxExecutor mailbox;
  private final ExecutorService threads;

  BackgroundCalls(AbstractStreamOperator<?> operator, String name, int count) {
    this.mailbox =
        operator
            .getContainingTask()
            .getMailboxExecutorFactory()
            .createExecutor(operator.getOperatorConfig().getChainIndex());
    this.threads = Executors.newFixedThreadPool(count, new ExecutorThreadFactory(name));
  }

  /** A call that throws fails the task. */
  <T> void run(Supplier<T> call, Consumer<T> onTaskThread) {
    CompletableFuture<T> result = CompletableFuture.supplyAsync(call, threads);
    var unused =
        result.whenComplete(
            (value, failure) ->
                mailbox.execute(
                    () -> onTaskThread.accept(result.join()), "a background call's result"));
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
