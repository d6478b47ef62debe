package dev.lockstep.connector.redis;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * All the nodes of one side, with a connection to each that is made on first use. Safe for use by
 * several threads.
 */
final class Deployment implements AutoCloseable {
  private record Place(NodeAddress address, int database) {}

  private static final long LAYOUT_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int MAX_REDIRECTS = 5;

  /**
   * By its seeds, the nodes that a cluster last had. A job's task may first connect long after
   * another.
   */
  private static final Map<List<NodeAddress>, List<NodeAddress>> CLUSTERS =
      new ConcurrentHashMap<>();

  private final RedisUrlSettings settings;
  private final RedisConnectionFactory connectionFactory;
  private final Map<Place, NodeConnection> links = new ConcurrentHashMap<>();
  private @Nullable SlotLayout layout;
  private long layoutAt;

  Deployment(RedisUrlSettings settings) {
    this.settings = settings;
    this.connectionFactory = new RedisConnectionFactory(settings);
  }

  RedisUrlSettings settings() {
    return settings;
  }

  RedisConnectionFactory connectionFactory() {
    return connectionFactory;
  }

  NodeConnection link(NodeAddress address) {
    return link(address, 0);
  }

  NodeConnection link(NodeAddress address, int database) {
    return links.compute(
        new Place(address, database),
        (place, known) -> {
          if (known != null && known.isOpen()) {
            return known;
          }
          Stream.ofNullable(known).forEach(NodeConnection::close);
          return new NodeConnection(settings, connectionFactory, address, database);
        });
  }

  /** At most a second old. */
  synchronized SlotLayout layout() {
    return layout != null && System.nanoTime() - layoutAt < LAYOUT_NANOS ? layout : freshLayout();
  }

  /** A cluster is still found when its seed has gone. */
  synchronized SlotLayout freshLayout() {
    layout =
        new NodeDiscovery(settings, this::link)
            .find(CLUSTERS.getOrDefault(settings.seeds(), List.of()));
    if (layout.shards().size() > 1) {
      CLUSTERS.put(settings.seeds(), layout.nodes());
    }
    layoutAt = System.nanoTime();
    return layout;
  }

  /** Whether every node that is read has an ability. */
  boolean all(Predicate<NodeConnection.Hello> able) {
    return layout().readers().stream().map(this::link).map(NodeConnection::hello).allMatch(able);
  }

  /**
   * Sends each call to the node that has its key. What is returned waits for the replies, and
   * follows the keys that have moved.
   */
  Runnable send(int database, List<RedisCall> calls) {
    if (calls.isEmpty()) {
      return () -> {};
    }
    SlotLayout now = layout();
    List<CommandBatch> sent =
        dispatch(
            database,
            now.shards().size() == 1
                ? Map.of(now.readers().get(0), calls)
                : calls.stream().collect(groupingBy(call -> now.readerOf(call.key()))));
    return () -> {
      sent.forEach(CommandBatch::await);
      redirect(database, calls, now);
    };
  }

  private void redirect(int database, List<RedisCall> calls, SlotLayout before) {
    for (int attempt = 0; attempt < MAX_REDIRECTS; attempt++) {
      Map<NodeAddress, List<RedisCall>> moved = new HashMap<>();
      for (RedisCall call : calls) {
        if (call.failed("MOVED ") || call.failed("ASK ")) {
          List<RedisCall> again =
              moved.computeIfAbsent(
                  NodeAddress.parse(
                      StringUtils.substringAfterLast(call.error(), ' '),
                      before.readerOf(call.key()).host()),
                  unused -> new ArrayList<>());
          if (call.failed("ASK ")) {
            again.add(RedisCall.of("ASKING"));
          }
          again.add(call);
        }
      }
      if (moved.isEmpty()) {
        return;
      }
      dispatch(database, moved).forEach(CommandBatch::await);
    }
  }

  private List<CommandBatch> dispatch(int database, Map<NodeAddress, List<RedisCall>> byNode) {
    return byNode.entrySet().stream()
        .map(node -> link(node.getKey(), database).send(node.getValue()))
        .toList();
  }

  /**
   * The latest of the nodes' clocks, in microseconds, or this machine's if the user may not ask. It
   * only rises while the nodes stay the same.
   */
  long clock() {
    return layout().nodes().stream()
        .map(node -> link(node).ask("TIME"))
        .mapToLong(
            time ->
                time.failed("NOPERM")
                    ? 1000 * System.currentTimeMillis()
                    : Long.parseLong((String) time.list().get(0)) * 1_000_000
                        + Long.parseLong((String) time.list().get(1)))
        .max()
        .orElseThrow();
  }

  @Override
  public void close() {
    connectionFactory.close();
  }
}
