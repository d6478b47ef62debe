package dev.lockstep.connector.redis;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Calls that go to one node in one write, with no other's between them. To Lettuce they are one
 * command, and {@link RespChannel} reads their replies.
 */
final class CommandBatch extends Command<String, String, String> {
  /** The errors of a server that is starting, failing over or busy. */
  private static final List<String> PASSING =
      List.of("LOADING", "BUSY", "MASTERDOWN", "CLUSTERDOWN", "TRYAGAIN", "MOVED", "ASK");

  private final NodeConnection link;
  private final List<RedisCall> calls;
  private final CompletableFuture<Boolean> answered = new CompletableFuture<>();
  private int next;

  CommandBatch(NodeConnection link, List<RedisCall> calls) {
    super(CommandType.COMMAND, new StatusOutput<>(StringCodec.ASCII));
    this.link = link;
    this.calls = calls;
  }

  List<String[]> commands() {
    return calls.stream().map(call -> call.join(this)).toList();
  }

  /** Answers the next call, and says whether it was the last. */
  boolean answer(@Nullable Object value, @Nullable String refusal, long at) {
    calls.get(next++).answer(value, refusal, at);
    if (next == calls.size()) {
      answered.complete(true);
    }
    return next == calls.size();
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    return answered.completeExceptionally(failure);
  }

  @Override
  public void cancel() {
    answered.completeExceptionally(new IOException("the connection was lost"));
  }

  /** Returns once every call has its reply, which may be an error. */
  void await() {
    try {
      answered.get(link.patience().toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException failure) {
      throw link.lost(ExceptionUtils.getRootCause(failure).getMessage(), failure);
    } catch (TimeoutException silence) {
      throw link.lost("no answer in " + link.patience().toSeconds() + " s", silence);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  RuntimeException refusal(RedisCall call) {
    if (call.failed("WRONGTYPE") || call.failed("NOGROUP") || call.failed("ERR no such key")) {
      return new KeyComparison.Replaced();
    }
    String message =
        "%s refused %s: %s"
            .formatted(link, call.name(), EscapedBytes.spell(EscapedBytes.of(call.error())));
    return PASSING.stream().anyMatch(call::failed)
        ? new UnavailableException(message, new IOException(call.error()))
        : new LockstepException(
            message
                + (call.failed("NOPERM")
                    ? ". Grant it with ACL SETUSER"
                    : call.failed("NOAUTH") ? ". Give a password" : ""));
  }
}
