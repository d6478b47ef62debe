package dev.lockstep.connector.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lettuce.core.cluster.SlotHash;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Which node holds which keys, at one time. A server that is no cluster is one shard with every
 * slot.
 *
 * @param bySlot the shard that owns each slot
 * @param moving for each slot that is being moved, the primary that it goes to
 */
record SlotLayout(List<Shard> shards, List<Shard> bySlot, Map<Integer, NodeAddress> moving) {
  static final int SLOTS = SlotHash.SLOT_COUNT;

  /** {@code epoch} rises when the shard takes a slot over. */
  record Shard(NodeAddress primary, NodeAddress reader, long epoch) {}

  static SlotLayout of(NodeAddress primary, NodeAddress reader) {
    Shard only = new Shard(primary, reader, 0);
    return new SlotLayout(List.of(only), Collections.nCopies(SLOTS, only), Map.of());
  }

  static int slotOf(String key) {
    return SlotHash.getSlot(key.getBytes(ISO_8859_1));
  }

  List<NodeAddress> readers() {
    return shards.stream().map(Shard::reader).toList();
  }

  /** The readers and their primaries. */
  List<NodeAddress> nodes() {
    return shards.stream()
        .flatMap(shard -> Stream.of(shard.primary, shard.reader))
        .distinct()
        .toList();
  }

  /**
   * A replica knows nothing of a move, and would say that a key that has gone ahead does not exist.
   */
  NodeAddress readerOf(String key) {
    if (shards.size() == 1) {
      return shards.get(0).reader;
    }
    int slot = slotOf(key);
    return moving.containsKey(slot) ? bySlot.get(slot).primary : bySlot.get(slot).reader;
  }

  /** The reader that will have a slot's keys once its move, if any, is over. */
  NodeAddress destination(int slot) {
    NodeAddress primary = moving.get(slot);
    return primary == null
        ? bySlot.get(slot).reader
        : shards.stream()
            .filter(shard -> shard.primary.equals(primary))
            .map(Shard::reader)
            .findFirst()
            .orElse(primary);
  }
}
