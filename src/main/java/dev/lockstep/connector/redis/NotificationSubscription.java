package dev.lockstep.connector.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.Collection;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/** One node's keyspace notifications. */
final class NotificationSubscription implements AutoCloseable {
  /** A key that was written. */
  record Written(int database, String key) {}

  private final String node;
  private final StatefulRedisPubSubConnection<byte[], byte[]> connection;

  /** {@code listener} is called on Lettuce's thread, and must not wait. */
  NotificationSubscription(
      Deployment deployment,
      NodeAddress address,
      Collection<Integer> databases,
      Consumer<Written> listener) {
    NodeConnection link = deployment.link(address);
    NotifySetting setting = NotifySetting.of(link);
    this.node = link.toString();
    this.connection = deployment.connectionFactory().listen(address);
    connection.addListener(
        new RedisPubSubAdapter<>() {
          @Override
          public void message(byte[] pattern, byte[] channel, byte[] message) {
            String name = new String(channel, ISO_8859_1);
            int colon = name.indexOf(':');
            listener.accept(
                new Written(
                    Integer.parseInt(name, name.indexOf('@') + 1, colon - 2, 10),
                    setting.byEvent()
                        ? new String(message, ISO_8859_1)
                        : name.substring(colon + 1)));
          }
        });
    databases.forEach(
        database ->
            send(
                () ->
                    connection.sync().psubscribe(setting.pattern(database).getBytes(ISO_8859_1))));
  }

  /** Returns once the listener has heard of every write so far, as the reply comes behind them. */
  void catchUp() {
    send(connection.sync()::ping);
  }

  private void send(Runnable command) {
    try {
      command.run();
    } catch (RedisCommandExecutionException refused) {
      close();
      throw new LockstepException(
          "%s refused to notify: %s. Grant +psubscribe +ping allchannels"
              .formatted(node, refused.getMessage()),
          refused);
    } catch (RedisException | CancellationException lost) {
      close();
      throw new UnavailableException(
          "cannot reach %s: its notifications were cut off".formatted(node), lost);
    }
  }

  @Override
  public void close() {
    var unused = connection.closeAsync();
  }
}
