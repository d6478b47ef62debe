package dev.lockstep.connector.redis;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.replication.Barrier;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * The barrier of a replica. Servers that share a history share its id, and count its bytes. A
 * position has passed once every node that is read has come as far as any had just after it.
 */
final class OffsetBarrier implements Barrier {
  private record Node(String history, long offset, boolean adrift) {}

  private record Sample(Position position, Map<String, Long> offsets) {}

  private static final int MAX_SAMPLES = 1024;

  private final PerSide<Deployment> sides;
  private final Deque<Sample> waiting = new ArrayDeque<>();
  private Position applied = Position.NONE;

  OffsetBarrier(Deployment source, Deployment target) {
    this.sides = new PerSide<>(source, target);
  }

  @Override
  public synchronized Map<TableName, Progress> progress(Collection<TablePair> pairs) {
    try {
      Optional<Progress> progress = look();
      // A replica copies each database to the one of the same number.
      return progress.stream()
          .flatMap(
              found ->
                  pairs.stream()
                      .filter(pair -> pair.source().equals(pair.target()))
                      .map(pair -> Map.entry(pair.target(), found)))
          .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (one, other) -> one));
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException mayNotAsk) {
      return Map.of();
    }
  }

  private Optional<Progress> look() {
    Position now = new Position(sides.source().clock());
    PerSide<List<Node>> all = sides.map(side -> nodes(side, side.layout().nodes()));
    PerSide<List<Node>> read = sides.map(side -> nodes(side, side.layout().readers()));
    Set<String> histories = all.source().stream().map(Node::history).collect(toSet());
    List<Node> strangers =
        read.target().stream().filter(node -> !histories.contains(node.history)).toList();
    if (!strangers.isEmpty()) {
      return strangers.stream().anyMatch(Node::adrift)
          ? Optional.of(new Progress(Position.NONE, true, "a replica whose link is down"))
          : Optional.empty();
    }
    if (waiting.size() == MAX_SAMPLES) {
      waiting.removeLast();
    }
    waiting.add(
        new Sample(
            now,
            Stream.concat(all.source().stream(), all.target().stream())
                .collect(toMap(Node::history, Node::offset, Math::max))));
    Optional<Sample> passed =
        waiting.stream()
            .filter(
                sample ->
                    !read.either(
                        nodes ->
                            nodes.stream()
                                .anyMatch(
                                    node ->
                                        node.offset
                                            < sample.offsets.getOrDefault(
                                                node.history, Long.MAX_VALUE))))
            .reduce((older, newer) -> newer);
    passed.ifPresent(
        sample -> {
          applied = sample.position;
          waiting.removeIf(each -> applied.covers(each.position));
        });
    return Optional.of(new Progress(applied, false, "the replica's offset"));
  }

  private static List<Node> nodes(Deployment side, List<NodeAddress> addresses) {
    return addresses.stream()
        .map(address -> side.link(address).info("replication"))
        .map(
            info ->
                new Node(
                    info.getOrDefault("master_replid", side.settings().side().name()),
                    NumberUtils.toLong(
                        info.getOrDefault("slave_repl_offset", info.get("master_repl_offset"))),
                    "down".equals(info.get("master_link_status"))))
        .toList();
  }
}
