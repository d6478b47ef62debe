package dev.lockstep.connector.redis;

import dev.lockstep.model.UnavailableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads a cluster's layout. Each primary is asked, since the others hear late of its slots, and
 * never of its moves.
 */
record ClusterNodes(RedisUrlSettings settings, Function<NodeAddress, NodeConnection> links) {
  /** One line of CLUSTER NODES. */
  private record Node(
      String id,
      NodeAddress address,
      Set<String> flags,
      String primary,
      long epoch,
      List<String> slots) {
    boolean isSound() {
      return Collections.disjoint(flags, Set.of("fail", "handshake", "noaddr"));
    }
  }

  SlotLayout read(NodeAddress seed) {
    List<Node> known = nodes(seed);
    List<Node> primaries = new ArrayList<>();
    for (Node node : known) {
      if (node.flags.contains("master") && (node.isSound() || !node.slots.isEmpty())) {
        ownLine(node).ifPresent(primaries::add);
      }
    }
    primaries.sort(Comparator.comparingLong(Node::epoch));
    List<SlotLayout.Shard> shards = new ArrayList<>();
    SlotLayout.Shard[] bySlot = new SlotLayout.Shard[SlotLayout.SLOTS];
    Map<Integer, NodeAddress> moving = new HashMap<>();
    for (Node node : primaries) {
      SlotLayout.Shard shard = new SlotLayout.Shard(node.address, reader(node, known), node.epoch);
      shards.add(shard);
      for (String slots : node.slots) {
        String[] parts = StringUtils.split(slots, "[]-<>");
        int first = Integer.parseInt(parts[0]);
        if (slots.contains("-<-")) {
          moving.put(first, node.address);
        } else if (slots.contains("->-")) {
          known.stream()
              .filter(other -> other.id.equals(parts[1]))
              .forEach(other -> moving.put(first, other.address));
        } else {
          Arrays.fill(bySlot, first, Integer.parseInt(parts[parts.length - 1]) + 1, shard);
        }
      }
    }
    List<SlotLayout.Shard> owners = Arrays.asList(bySlot);
    if (owners.contains(null)) {
      throw new UnavailableException(
          String.format(
              Locale.ROOT,
              "the %s's cluster has uncovered slots: no node serves %,d of them, from slot %d. Mend"
                  + " the cluster",
              settings.side(),
              Collections.frequency(owners, null),
              owners.indexOf(null)),
          new IOException("uncovered slots"));
    }
    shards.sort(Comparator.comparing(SlotLayout.Shard::primary));
    return new SlotLayout(shards, owners, moving);
  }

  /** Empty if the node holds nothing. */
  private Optional<Node> ownLine(Node node) {
    try {
      return nodes(node.address).stream()
          .filter(own -> own.flags.containsAll(Set.of("myself", "master")) && !own.slots.isEmpty())
          .findFirst()
          .map(own -> new Node(own.id, node.address, own.flags, own.primary, own.epoch, own.slots));
    } catch (UnavailableException away) {
      if (node.slots.isEmpty()) {
        return Optional.empty();
      }
      throw away;
    }
  }

  private NodeAddress reader(Node primary, List<Node> known) {
    return settings.role() != RedisUrlSettings.Role.REPLICA
        ? primary.address
        : known.stream()
            .filter(node -> node.primary.equals(primary.id) && node.isSound())
            .map(Node::address)
            .sorted()
            .findFirst()
            .orElseThrow(() -> NodeDiscovery.noReplica(settings, primary.address));
  }

  private List<Node> nodes(NodeAddress asked) {
    return links
        .apply(asked)
        .ask("CLUSTER", "NODES")
        .bytes()
        .lines()
        .map(line -> List.of(line.split(" ", -1)))
        .map(
            words ->
                new Node(
                    words.get(0),
                    address(words.get(1), asked),
                    Set.of(words.get(2).split(",", -1)),
                    words.get(3),
                    Long.parseLong(words.get(6)),
                    words.subList(8, words.size())))
        .toList();
  }

  /** Reads {@code ip:port@bus,hostname}. A certificate names the host, where there is one. */
  private NodeAddress address(String text, NodeAddress asked) {
    NodeAddress address = NodeAddress.parse(StringUtils.substringBefore(text, '@'), asked.host());
    String hostname = StringUtils.substringBefore(StringUtils.substringAfter(text, ','), ',');
    return settings.isEncrypted() && !hostname.isEmpty()
        ? new NodeAddress(hostname, address.port())
        : address;
  }
}
