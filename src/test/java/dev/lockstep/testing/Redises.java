package dev.lockstep.testing;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.result.Finding;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.JsonRecords;
import io.lettuce.core.cluster.SlotHash;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Servers of Redis that last for one test. */
public final class Redises implements AfterEachCallback {
  private static final int SLOTS = 16_384;
  private final List<LocalRedis> started = new ArrayList<>();

  public LocalRedis start(LocalRedis.Build build, String... settings) {
    LocalRedis server = new LocalRedis(build, settings);
    started.add(server);
    return server;
  }

  public LocalRedis start(String... settings) {
    return start(LocalRedis.Build.REDIS_8, settings);
  }

  /** Three primaries that share the slots in order, and then a replica of each if asked. */
  public List<LocalRedis> cluster(LocalRedis.Build build, boolean replicas, String... settings) {
    List<LocalRedis> nodes =
        IntStream.range(0, replicas ? 6 : 3)
            .mapToObj(
                i ->
                    start(
                        build,
                        ArrayUtils.addAll(
                            settings,
                            "cluster-enabled yes",
                            "cluster-allow-replica-migration no",
                            "cluster-node-timeout 4000")))
            .toList();
    for (int i = 0; i < 3; i++) {
      nodes
          .get(i)
          .api()
          .clusterAddSlots(IntStream.range(i * SLOTS / 3, (i + 1) * SLOTS / 3).toArray());
      nodes.get(i).api().clusterSetConfigEpoch(i + 1);
    }
    nodes.forEach(
        node ->
            nodes.stream()
                .filter(other -> other.port > node.port)
                .forEach(other -> node.api().clusterMeet("127.0.0.1", other.port)));
    Waiting.until(
        "the cluster has formed",
        () ->
            nodes.stream()
                .allMatch(
                    node ->
                        node.api().clusterInfo().contains("cluster_state:ok")
                            && nodes.stream()
                                .allMatch(
                                    other ->
                                        node.api()
                                            .clusterNodes()
                                            .contains(other.api().clusterMyId()))));
    for (int i = 3; i < nodes.size(); i++) {
      nodes.get(i).api().clusterReplicate(nodes.get(i - 3).api().clusterMyId());
    }
    for (int i = 3; i < nodes.size(); i++) {
      nodes.get(i).awaitCopyOf(nodes.get(i - 3));
    }
    Waiting.until(
        "all know the replicas",
        () ->
            nodes.stream()
                .allMatch(
                    node ->
                        StringUtils.countMatches(node.api().clusterNodes(), "slave")
                            == nodes.size() - 3));
    return nodes;
  }

  /** The node of a new cluster that has a key. */
  public static LocalRedis owner(List<LocalRedis> cluster, String key) {
    int slot = SlotHash.getSlot(key);
    return cluster.get(slot < SLOTS / 3 ? 0 : slot < 2 * SLOTS / 3 ? 1 : 2);
  }

  /** Runs {@code lockstep redis} in this process, with no pause between its rounds. */
  public static Ran compare(String source, String target, Object... options) {
    return Ran.lockstep(
        Stream.concat(
                Stream.of(
                    "redis", "-s", source, "-t", target, "--interval", "0", "--format", "jsonl"),
                Stream.of(options))
            .toArray());
  }

  public static List<Finding> findings(Ran ran) {
    return ran.out().lines().filter(JsonRecords::isFinding).map(JsonRecords::readFinding).toList();
  }

  /** Each finding's kind and key, and if it is changed its columns. */
  public static List<String> brief(Ran ran) {
    return findings(ran).stream()
        .map(
            finding ->
                EnumSpelling.of(finding.kind())
                    + " "
                    + finding.key().get("key")
                    + (finding.kind() == Finding.Type.CHANGED
                        ? " " + new TreeSet<>(finding.columns().keySet())
                        : ""))
        .toList();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    started.forEach(LocalRedis::close);
    started.clear();
  }
}
