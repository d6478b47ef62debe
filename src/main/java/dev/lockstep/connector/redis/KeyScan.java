package dev.lockstep.connector.redis;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Keyspace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists one database's keys, node after node. A key can move from a node that is yet to be scanned
 * to one that has been, so the slots that moved during a lap get another.
 */
final class KeyScan implements Keyspace.Scan {
  private static final String START = "0";
  private static final int MAX_LAPS = 10;

  private final Deployment deployment;
  private final int database;
  private final Predicate<String> wanted;
  private final String count;
  private final Deque<NodeAddress> nodes = new ArrayDeque<>();
  private final BitSet slots = new BitSet();
  private @Nullable SlotLayout lapBegan;
  private int laps;
  private @Nullable NodeConnection link;
  private String cursor = START;

  KeyScan(Deployment deployment, int database, Predicate<String> wanted, int count) {
    this.deployment = deployment;
    this.database = database;
    this.wanted = wanted;
    this.count = Integer.toString(count);
    slots.set(0, SlotLayout.SLOTS);
  }

  @Override
  public Optional<Keyspace.Page> next() {
    nodes.retainAll(deployment.layout().readers());
    if (nodes.isEmpty() && !beginLap()) {
      return Optional.empty();
    }
    // A cursor means nothing to another node, nor to one that has restarted.
    NodeConnection now = deployment.link(nodes.element(), database);
    String from = now.equals(link) ? cursor : START;
    Side side = deployment.settings().side();
    RedisCall all = RedisCall.of("SCAN", from, "COUNT", count);
    // A second walk of the same buckets costs less than asking each key's type.
    RedisCall strings = RedisCall.of("SCAN", from, "COUNT", count, "TYPE", "string");
    now.run(side == Side.SOURCE ? List.of(all, strings) : List.of(all));
    Set<?> plain = side == Side.SOURCE ? new HashSet<>((List<?>) strings.list().get(1)) : Set.of();
    Keyspace.Page page = new Keyspace.Page(side, new ArrayList<>(), new ArrayList<>(), laps > 1);
    for (Object each : (List<?>) all.list().get(1)) {
      String key = (String) each;
      if (wanted.test(key) && (laps == 1 || slots.get(SlotLayout.slotOf(key)))) {
        (plain.contains(key) ? page.plain() : page.others()).add(key);
      }
    }
    link = now;
    cursor = (String) all.list().get(0);
    if (cursor.equals(START)) {
      nodes.remove();
    }
    return Optional.of(page);
  }

  /** Returns false once no slot needs one. */
  private boolean beginLap() {
    SlotLayout now = deployment.freshLayout();
    SlotLayout before = lapBegan;
    if (before != null) {
      slots.stream()
          .filter(slot -> hasRested(slot, before, now))
          .boxed()
          .toList()
          .forEach(slots::clear);
    }
    if (slots.isEmpty()) {
      return false;
    }
    if (laps == MAX_LAPS) {
      throw new LockstepException(
          "the "
              + deployment.settings().side()
              + "'s slots keep moving. Try again when its resharding is over");
    }
    laps++;
    lapBegan = now;
    cursor = START;
    nodes.addAll(now.readers());
    return true;
  }

  /**
   * A key that left a node before it was scanned is at its destination for all of the next lap. An
   * epoch shows a slot that went and came back.
   */
  private boolean hasRested(int slot, SlotLayout before, SlotLayout now) {
    return before.destination(slot).equals(now.destination(slot))
        && (laps > 1
            || (!before.moving().containsKey(slot)
                && before.bySlot().get(slot).equals(now.bySlot().get(slot))));
  }
}
