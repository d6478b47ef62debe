package dev.lockstep.connector.redis;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.spi.Store;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A deployment's numbered databases, as tables. */
final class NumberedDatabases {
  private static final int ASKED_AT_ONCE = 17;

  private final Deployment deployment;

  /** How many there are, once that is known. */
  private int count;

  NumberedDatabases(Deployment deployment) {
    this.deployment = deployment;
  }

  static TableName name(int number) {
    return new TableName("", "db" + number);
  }

  static int number(TableName table) {
    return Integer.parseInt(table.name().substring(2));
  }

  /**
   * The first counts as in use even when it is empty. A user who may not SELECT sees a second,
   * which cannot be read, so that it is not passed over.
   */
  synchronized List<Store.Entry> list() {
    BitSet used = new BitSet();
    used.set(0);
    for (NodeAddress reader : deployment.layout().readers()) {
      NodeConnection link = deployment.link(reader);
      if (link.hello().isCluster() && !link.hello().isValkey()) {
        count = 1;
        continue;
      }
      try {
        link.info("keyspace").keySet().forEach(name -> used.set(number(new TableName("", name))));
      } catch (UnavailableException away) {
        throw away;
      } catch (LockstepException refused) {
        probe(reader, used);
      }
      if (count == 0) {
        probe(reader, new BitSet());
      }
    }
    return IntStream.range(0, Math.max(count, used.length()))
        .mapToObj(
            number ->
                new Store.Entry(
                    name(number),
                    used.get(number) ? Store.Place.DEFAULT : Store.Place.VACANT,
                    used.get(number)))
        .toList();
  }

  /** Tries each number until one is refused, on a connection of its own. */
  private void probe(NodeAddress reader, BitSet used) {
    try (NodeConnection link =
        new NodeConnection(deployment.settings(), deployment.connectionFactory(), reader, 0)) {
      for (int first = 1; ; first += ASKED_AT_ONCE) {
        List<RedisCall> calls =
            IntStream.range(first, first + ASKED_AT_ONCE)
                .boxed()
                .flatMap(
                    number ->
                        Stream.of(
                            RedisCall.of("SELECT", number.toString()), RedisCall.of("DBSIZE")))
                .toList();
        link.run(calls);
        for (int i = 0; i < ASKED_AT_ONCE; i++) {
          RedisCall select = calls.get(2 * i);
          if (select.hasError()) {
            count = first + i;
            used.set(count, select.failed("NOPERM"));
            return;
          }
          if (calls.get(2 * i + 1).number() > 0) {
            used.set(first + i);
          }
        }
      }
    }
  }
}
