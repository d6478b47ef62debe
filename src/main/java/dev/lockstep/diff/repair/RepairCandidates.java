package dev.lockstep.diff.repair;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.Digests;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.diff.DifferenceCollector;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.SharedTargets;
import dev.lockstep.spi.Stores;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that differed, table by table, and what the target held when they did. */
public final class RepairCandidates implements DifferenceCollector {
  private static final int MAX_KEYS = 1_000_000;

  /**
   * @param kind of the key's differences; changed if they are of several kinds
   * @param seen the digest of the target's rows, where they are known
   */
  record Suspect(Finding.Type kind, @Nullable Long seen) {}

  record Table(Comparison comparison, Map<Key, Suspect> keys) {
    int targetServer() {
      return comparison.definition().pair().shards(Side.TARGET).get(0).server();
    }
  }

  private final Map<String, Table> tables = new LinkedHashMap<>();
  private int count;

  @Override
  public void begin(Comparison comparison) {
    Derivation made = comparison.projection(Side.TARGET).table().madeBy();
    if (made.latest() != null || made.shards().size() > 1) {
      throw new LockstepException(
          comparison.definition().target().name()
              + (made.latest() != null
                  ? " keeps every version of a row, and only its pipeline knows what to append."
                      + " Have that send the rows again"
                  : " has several shards, and no rule says which of them a row belongs in. Give"
                      + " each an entry with its where"));
    } else if (!comparison.definition().target().stored()) {
      throw new LockstepException(
          comparison.definition().target().name()
              + " is not a plain table, so it cannot be repaired. Name the table that holds its"
              + " rows");
    }
    tables.put(comparison.table(), new Table(comparison, new LinkedHashMap<>()));
  }

  @Override
  public void add(Comparison comparison, Difference difference) {
    Projection target = comparison.projection(Side.TARGET);
    // A difference shows all that the target has only if no other row can share its key, or hide.
    boolean whole =
        target.keyIsEnforced()
            && comparison.projection(Side.SOURCE).keyIsEnforced()
            && (difference.target() != null || target.filter().equals(Filter.NONE));
    add(
        comparison,
        difference.key(),
        new Suspect(
            difference.kind(),
            whole ? digest(comparison, Stream.ofNullable(difference.target()).toList()) : null));
  }

  /**
   * Takes a watch's open findings, and returns how many of them name no key that can be repaired.
   */
  public long addFindings(
      Stores stores, Pairing pairing, Function<String, List<Finding>> openOfTable) {
    if (!pairing.problems().isEmpty()) {
      throw new LockstepException(String.join("\n", pairing.problems()));
    }
    long keyless = pairing.onlyIn().size();
    for (TablePair pair : pairing.twoSided()) {
      List<Finding> open = openOfTable.apply(pair.id());
      if (!open.isEmpty()) {
        Comparison comparison = new Comparison(stores.describe(pair));
        begin(comparison);
        for (Finding finding : open) {
          keyless += add(comparison, finding) ? 0 : 1;
        }
      }
    }
    return keyless;
  }

  /** Returns false if the finding names no key of this comparison. */
  private boolean add(Comparison comparison, Finding finding) {
    Optional<Key> key = new FindingWriter(comparison, true, Long.MAX_VALUE).keyOf(finding);
    key.ifPresent(found -> add(comparison, found, new Suspect(finding.kind(), null)));
    return key.isPresent();
  }

  private void add(Comparison comparison, Key key, Suspect suspect) {
    Map<Key, Suspect> keys = requireNonNull(tables.get(comparison.table())).keys();
    Suspect earlier = keys.putIfAbsent(key, suspect);
    if (earlier == null && ++count > MAX_KEYS) {
      throw new LockstepException(
          "more than 1,000,000 keys differ, which is the limit for one repair. Go in steps with"
              + " --limit or --where, or copy the table again");
    }
    if (earlier != null && earlier.kind() != suspect.kind()) {
      keys.put(key, new Suspect(Finding.Type.CHANGED, null));
    }
  }

  /** Fails if a table has keys to repair and another source's rows, which would seem extra. */
  public void requireOwnTargets(Pairing pairing) {
    SharedTargets.of(pairing)
        .forEach(
            (pair, why) -> {
              Table table = tables.get(pair.id());
              if (table != null && !table.keys().isEmpty()) {
                throw new LockstepException("nothing was repaired, as " + why);
              }
            });
  }

  /** The target's servers that have a key to repair, by their places among its URLs. */
  public List<Integer> targetServers() {
    return tables().stream().map(Table::targetServer).distinct().sorted().toList();
  }

  public boolean isEmpty() {
    return count == 0;
  }

  List<Table> tables() {
    return tables.values().stream().filter(table -> !table.keys().isEmpty()).toList();
  }

  static long digest(Comparison comparison, List<Row> rows) {
    List<ColumnPair> columns = comparison.columns();
    return rows.stream()
        .mapToLong(
            row ->
                Digests.of(
                    Digests.sha256(
                        IntStream.range(0, columns.size())
                            .<@Nullable String>mapToObj(i -> columns.get(i).canonical(row.get(i)))
                            .toList())))
        .sum();
  }
}
