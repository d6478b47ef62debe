package dev.lockstep.connector.redis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds a deployment's nodes from any one address: a server's, a sentinel's or a cluster's. */
record NodeDiscovery(RedisUrlSettings settings, Function<NodeAddress, NodeConnection> links) {
  /** Asks the first seed that answers, or else one of the nodes that were in its cluster. */
  SlotLayout find(List<NodeAddress> known) {
    UnavailableException first = null;
    for (NodeAddress address :
        Stream.concat(settings.seeds().stream(), known.stream()).distinct().toList()) {
      NodeConnection link;
      try {
        link = links.apply(address);
      } catch (UnavailableException away) {
        first = first == null ? away : first;
        continue;
      }
      if (link.hello().isCluster()) {
        return new ClusterNodes(settings, links).read(address);
      }
      if (settings.seeds().contains(address)) {
        return link.hello().isSentinel() ? behindSentinel(link) : alone(link, address);
      }
    }
    throw requireNonNull(first);
  }

  private SlotLayout alone(NodeConnection link, NodeAddress address) {
    if (settings.seeds().size() > 1) {
      throw new LockstepException(
          link
              + " is neither a sentinel nor in a cluster, so it must be the only address. Compare"
              + " each server by itself");
    }
    if (settings.role() == RedisUrlSettings.Role.AS_GIVEN) {
      return SlotLayout.of(address, address);
    }
    Map<String, String> replication = link.info("replication");
    boolean replica = replication.containsKey("master_host");
    if (settings.role() == RedisUrlSettings.Role.PRIMARY) {
      NodeAddress primary =
          replica
              ? NodeAddress.parse(
                  replication.get("master_host") + ":" + replication.get("master_port"),
                  address.host())
              : address;
      return SlotLayout.of(primary, primary);
    }
    return SlotLayout.of(
        address,
        replica
            ? address
            : replication.values().stream()
                .filter(line -> line.startsWith("ip=") && line.contains("state=online"))
                .map(
                    line ->
                        NodeAddress.parse(
                            line.replaceFirst("^ip=(.*),port=(\\d+).*", "$1:$2"), address.host()))
                .sorted()
                .findFirst()
                .orElseThrow(() -> noReplica(settings, address)));
  }

  private SlotLayout behindSentinel(NodeConnection sentinel) {
    List<Map<String, Object>> all = servers(sentinel.ask("SENTINEL", "MASTERS"));
    List<Map<String, Object>> named =
        all.stream()
            .filter(
                server ->
                    settings
                        .option("master")
                        .map(name -> EscapedBytes.of(name).equals(server.get("name")))
                        .orElse(true))
            .toList();
    if (named.size() != 1) {
      throw new LockstepException(
          "%s is a sentinel. Name one of its masters with ?master=NAME: %s"
              .formatted(
                  sentinel,
                  all.stream()
                      .map(server -> EscapedBytes.spell(String.valueOf(server.get("name"))))
                      .sorted()
                      .collect(joining(", "))));
    }
    NodeAddress primary = address(named.get(0));
    return SlotLayout.of(
        primary,
        settings.role() != RedisUrlSettings.Role.REPLICA
            ? primary
            : servers(
                    sentinel.ask("SENTINEL", "REPLICAS", String.valueOf(named.get(0).get("name"))))
                .stream()
                .filter(server -> !String.valueOf(server.get("flags")).contains("_down"))
                .map(NodeDiscovery::address)
                .sorted()
                .findFirst()
                .orElseThrow(() -> noReplica(settings, primary)));
  }

  private static List<Map<String, Object>> servers(RedisCall call) {
    return call.list().stream().map(RedisCall::pairs).toList();
  }

  private static NodeAddress address(Map<String, Object> server) {
    return NodeAddress.parse(server.get("ip") + ":" + server.get("port"), "localhost");
  }

  static UnavailableException noReplica(RedisUrlSettings settings, NodeAddress primary) {
    return new UnavailableException(
        "the %s at %s has no replica that is up. Start one, or read from the primary"
            .formatted(settings.side(), primary),
        new IOException("no replica"));
  }
}
