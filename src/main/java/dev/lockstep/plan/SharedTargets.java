package dev.lockstep.plan;

import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.model.spec.TablePair;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the pairs that claim the same rows of a target. They can all be equal only if their sources
 * are, so the user may have meant a union of shards.
 */
public final class SharedTargets {
  private record Place(int server, TableName table) {}

  private SharedTargets() {}

  /** What to tell the user, once for each group of such pairs. */
  public static List<String> warnings(Pairing pairing) {
    return of(pairing).values().stream().distinct().toList();
  }

  /** Each such pair, with what to tell the user. The pairs of one target have the same text. */
  public static Map<TablePair, String> of(Pairing pairing) {
    Map<Place, List<TablePair>> claims = new LinkedHashMap<>();
    for (TablePair pair : pairing.twoSided()) {
      if (pair.scope().transforms().target().query() == null) {
        for (Shard shard : pair.shards(Side.TARGET)) {
          claims
              .computeIfAbsent(
                  new Place(shard.server(), shard.table()), unused -> new ArrayList<>())
              .add(pair);
        }
      }
    }
    Map<TablePair, String> shared = new LinkedHashMap<>();
    claims.forEach(
        (place, pairs) -> {
          for (List<TablePair> rivals : overlapping(pairs)) {
            if (rivals.size() > 1) {
              String warning = warning(place.table(), rivals);
              rivals.forEach(pair -> shared.put(pair, warning));
            }
          }
        });
    return shared;
  }

  /** Two different conditions are taken to part the rows, and no condition claims them all. */
  private static Collection<List<TablePair>> overlapping(List<TablePair> pairs) {
    Map<Optional<String>, List<TablePair>> byCondition =
        pairs.stream()
            .collect(groupingBy(pair -> Optional.ofNullable(pair.scope().targetFilter().where())));
    return byCondition.containsKey(Optional.<String>empty())
        ? List.of(pairs)
        : byCondition.values();
  }

  private static String warning(TableName target, List<TablePair> rivals) {
    return "%s and %s are both paired with %s. Give each a target or a target-where of its own, or compare their union as shards"
        .formatted(rivals.get(0).source(), rivals.get(1).source(), target);
  }
}
