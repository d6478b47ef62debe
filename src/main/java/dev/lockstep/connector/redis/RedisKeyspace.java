package dev.lockstep.connector.redis;

import static java.util.Objects.requireNonNull;

import com.google.api.gax.paging.Page;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Mismatch;
import dev.lockstep.spi.Keyspace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Two databases of Redis. Nearly every key is a short string that is equal, and costs each side one
 * command, and another where keys expire.
 */
record RedisKeyspace(
    Map<Side, Exchange.End> ends,
    Predicate<String> wanted,
    Keyspace.Options options,
    Both<Census> census)
    implements Keyspace {
  RedisKeyspace(Map<Side, Exchange.End> ends, Predicate<String> wanted, Keyspace.Options options) {
    this(ends, wanted, options, Both.of(side -> new Census(requireNonNull(ends.get(side)))));
  }

  @Override
  public Scan scan() {
    return new BothScans(
        Both.of(
            side ->
                new KeyScan(on(side).deployment(), on(side).database(), wanted, options.batch())),
        census,
        wanted instanceof KeyPatterns);
  }

  @Override
  public void compare(Page page, Results results) {
    List<String> doubtful =
        new ArrayList<>(page.side() == Side.TARGET ? lacking(page.others()) : page.others());
    doubtful.addAll(
        options.depth() == Depth.VALUES || options.depth() == Depth.SMALL_VALUES
            ? unlike(page.plain(), results)
            : page.plain());
    inspect(doubtful, results, Map.of());
  }

  @Override
  public void compare(List<String> keys, Results results) {
    inspect(keys.stream().map(Bytes::read).filter(wanted).toList(), results, Map.of());
  }

  @Override
  public void recheck(List<Mismatch> earlier, Results results) {
    Map<String, Mismatch> byKey = new LinkedHashMap<>();
    earlier.forEach(mismatch -> byKey.put(Bytes.read(mismatch.key()), mismatch));
    inspect(List.copyOf(byKey.keySet()), results, byKey);
  }

  private void inspect(List<String> keys, Results results, Map<String, Mismatch> earlier) {
    if (!keys.isEmpty()) {
      new Inspection(new Exchange(ends), options, expiries(), results, earlier).run(keys);
    }
  }

  /**
   * Those of the keys that are not shown to be equal strings by their first bytes, which are all
   * that is safe to ask for. A key that is absent reads as empty.
   */
  private List<String> unlike(List<String> keys, Results results) {
    int most = options.batchBytes() / Math.max(1, keys.size());
    String end = Integer.toString(Math.min(most, 1 << 16));
    int whole = Integer.parseInt(end);
    Expiries expiries = expiries();
    Exchange exchange = new Exchange(ends);
    List<String> unlike = new ArrayList<>();
    Both<List<Call>> starts =
        Both.of(side -> ask(exchange, side, keys, key -> Call.onKey("GETRANGE", key, "0", end)));
    Both<List<Call>> times =
        Both.of(
            side ->
                ask(
                    exchange,
                    side,
                    options.expiries() && census.on(side).mayHaveExpiries() ? keys : List.of(),
                    key -> Call.onKey(expiries.command(), key)));
    exchange.drain();
    for (int i = 0; i < keys.size(); i++) {
      if (!(starts.source().get(i).get() instanceof String bytes
          && !bytes.isEmpty()
          && bytes.length() <= whole
          && bytes.equals(starts.target().get(i).get())
          && expiries.agree(
              expiry(expiries, times.source(), i), expiry(expiries, times.target(), i)))) {
        unlike.add(keys.get(i));
      }
    }
    results.equal("string", keys.size() - unlike.size());
    return unlike;
  }

  private static List<Call> ask(
      Exchange exchange, Side side, List<String> keys, Function<String, Call> call) {
    List<Call> calls = new ArrayList<>(keys.size());
    for (String key : keys) {
      calls.add(exchange.ask(side, call.apply(key)));
    }
    return calls;
  }

  private static long expiry(Expiries expiries, List<Call> asked, int index) {
    return asked.isEmpty() ? Expiries.NEVER : expiries.of(asked.get(index));
  }

  /**
   * Those of the keys that the source does not have. Outside a cluster, one command can say that it
   * has them all.
   */
  private List<String> lacking(List<String> keys) {
    Exchange exchange = new Exchange(ends);
    if (!keys.isEmpty() && on(Side.SOURCE).deployment().all(node -> !node.isCluster())) {
      Call all =
          exchange.ask(
              Side.SOURCE, Call.onKey(ArrayUtils.addFirst(keys.toArray(String[]::new), "EXISTS")));
      exchange.drain();
      if (all.number() == keys.size()) {
        return List.of();
      }
    }
    List<Call> each = ask(exchange, Side.SOURCE, keys, key -> Call.onKey("EXISTS", key));
    exchange.drain();
    return each.stream().filter(call -> call.number() == 0).map(Call::key).toList();
  }

  private Expiries expiries() {
    Both<Deployment> sides = Both.of(side -> on(side).deployment());
    return new Expiries(
        options.tolerance(),
        !sides.either(side -> !side.all(Link.Hello::tellsExpiryTimes)),
        sides.map(side -> side.all(Link.Hello::expiresFields)));
  }

  private Exchange.End on(Side side) {
    return requireNonNull(ends.get(side));
  }
}
