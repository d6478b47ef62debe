package dev.lockstep.connector.redis;

import static java.util.Objects.requireNonNull;

import com.google.api.gax.paging.Page;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.KeyMismatch;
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
    Map<Side, CallPipeline.End> ends,
    Predicate<String> wanted,
    Keyspace.Options options,
    PerSide<KeyCounts> census)
    implements Keyspace {
  RedisKeyspace(
      Map<Side, CallPipeline.End> ends, Predicate<String> wanted, Keyspace.Options options) {
    this(ends, wanted, options, PerSide.of(side -> new KeyCounts(requireNonNull(ends.get(side)))));
  }

  @Override
  public Scan scan() {
    return new SourceThenTargetScan(
        PerSide.of(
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
    inspect(keys.stream().map(EscapedBytes::read).filter(wanted).toList(), results, Map.of());
  }

  @Override
  public void recheck(List<KeyMismatch> earlier, Results results) {
    Map<String, KeyMismatch> byKey = new LinkedHashMap<>();
    earlier.forEach(mismatch -> byKey.put(EscapedBytes.read(mismatch.key()), mismatch));
    inspect(List.copyOf(byKey.keySet()), results, byKey);
  }

  private void inspect(List<String> keys, Results results, Map<String, KeyMismatch> earlier) {
    if (!keys.isEmpty()) {
      new KeyComparer(new CallPipeline(ends), options, expiries(), results, earlier).run(keys);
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
    ExpiryComparer expiries = expiries();
    CallPipeline exchange = new CallPipeline(ends);
    List<String> unlike = new ArrayList<>();
    PerSide<List<RedisCall>> starts =
        PerSide.of(
            side -> ask(exchange, side, keys, key -> RedisCall.onKey("GETRANGE", key, "0", end)));
    PerSide<List<RedisCall>> times =
        PerSide.of(
            side ->
                ask(
                    exchange,
                    side,
                    options.expiries() && census.on(side).mayHaveExpiries() ? keys : List.of(),
                    key -> RedisCall.onKey(expiries.command(), key)));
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

  private static List<RedisCall> ask(
      CallPipeline exchange, Side side, List<String> keys, Function<String, RedisCall> call) {
    List<RedisCall> calls = new ArrayList<>(keys.size());
    for (String key : keys) {
      calls.add(exchange.ask(side, call.apply(key)));
    }
    return calls;
  }

  private static long expiry(ExpiryComparer expiries, List<RedisCall> asked, int index) {
    return asked.isEmpty() ? ExpiryComparer.NEVER : expiries.of(asked.get(index));
  }

  /**
   * Those of the keys that the source does not have. Outside a cluster, one command can say that it
   * has them all.
   */
  private List<String> lacking(List<String> keys) {
    CallPipeline exchange = new CallPipeline(ends);
    if (!keys.isEmpty() && on(Side.SOURCE).deployment().all(node -> !node.isCluster())) {
      RedisCall all =
          exchange.ask(
              Side.SOURCE,
              RedisCall.onKey(ArrayUtils.addFirst(keys.toArray(String[]::new), "EXISTS")));
      exchange.drain();
      if (all.number() == keys.size()) {
        return List.of();
      }
    }
    List<RedisCall> each = ask(exchange, Side.SOURCE, keys, key -> RedisCall.onKey("EXISTS", key));
    exchange.drain();
    return each.stream().filter(call -> call.number() == 0).map(RedisCall::key).toList();
  }

  private ExpiryComparer expiries() {
    PerSide<Deployment> sides = PerSide.of(side -> on(side).deployment());
    return new ExpiryComparer(
        options.tolerance(),
        !sides.either(side -> !side.all(NodeConnection.Hello::tellsExpiryTimes)),
        sides.map(side -> side.all(NodeConnection.Hello::expiresFields)));
  }

  private CallPipeline.End on(Side side) {
    return requireNonNull(ends.get(side));
  }
}
