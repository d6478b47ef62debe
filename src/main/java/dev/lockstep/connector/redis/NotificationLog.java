package dev.lockstep.connector.redis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lockstep.model.Row;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.stream.ChangeEventBatcher;
import dev.lockstep.stream.ChangeLog;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The writes that every node of a side tells of. Nothing is kept for a listener that is away, so
 * each connection begins with a gap.
 */
final class NotificationLog implements ChangeLog.Reader {
  private static final int MAX_WAITING = 200_000;
  private static final long PAUSE_MILLIS = 50;

  private final Deployment deployment;
  private final Map<Integer, TableName> tables;

  NotificationLog(RedisUrlSettings settings, Set<TableName> tables) {
    this.deployment = new Deployment(settings);
    this.tables = tables.stream().collect(toMap(NumberedDatabases::number, table -> table));
  }

  @Override
  public void read(ChangeEventBatcher batcher) throws InterruptedException {
    BlockingQueue<NotificationSubscription.Written> heard = new LinkedBlockingQueue<>(MAX_WAITING);
    AtomicBoolean dropped = new AtomicBoolean();
    List<NotificationSubscription> subscriptions = new ArrayList<>();
    try {
      List<Object> nodes = nodes();
      for (NodeAddress reader : deployment.layout().readers()) {
        subscriptions.add(
            new NotificationSubscription(
                deployment,
                reader,
                tables.keySet(),
                written -> dropped.compareAndSet(false, !heard.offer(written))));
      }
      batcher.skipTo(new ChangeLog.Cursor(deployment.clock(), 0));
      tables
          .values()
          .forEach(
              table -> batcher.add(new StreamEvent.ColumnLayout(table, List.of(Keyspace.KEY))));
      while (!batcher.isClosed()) {
        long now = deployment.clock();
        subscriptions.forEach(NotificationSubscription::catchUp);
        if (dropped.get() || now < batcher.cursor().offset() || !nodes().equals(nodes)) {
          return;
        }
        handOver(heard, batcher);
        batcher.moveTo(new ChangeLog.Cursor(now, 0));
        batcher.flush(0, () -> {});
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (RuntimeException failure) {
      if (!batcher.isClosed()) {
        throw failure;
      }
    } finally {
      subscriptions.forEach(NotificationSubscription::close);
    }
  }

  /** All that decides where to listen, and for what. */
  private List<Object> nodes() {
    return deployment.layout().readers().stream()
        .<Object>map(reader -> List.of(reader, NotifySetting.of(deployment.link(reader))))
        .toList();
  }

  /** A key that was written many times meanwhile is one doubt. */
  private void handOver(
      BlockingQueue<NotificationSubscription.Written> heard, ChangeEventBatcher batcher)
      throws InterruptedException {
    Set<NotificationSubscription.Written> keys = new LinkedHashSet<>();
    heard.drainTo(keys, heard.size());
    for (NotificationSubscription.Written written : keys) {
      batcher.add(
          new StreamEvent.Change(
              requireNonNull(tables.get(written.database())),
              false,
              null,
              Row.of(EscapedBytes.spell(written.key())),
              Set.of(),
              Set.of()));
      if (batcher.isFullAfter(written.key().length())) {
        batcher.flush(Long.MAX_VALUE, () -> {});
      }
    }
  }

  @Override
  public void close() {
    deployment.close();
  }
}
