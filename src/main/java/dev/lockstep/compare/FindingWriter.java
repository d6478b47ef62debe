package dev.lockstep.compare;

import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.TablePair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts differences into the user's terms.
 *
 * @param values whether findings may carry column values
 * @param maxChars the longest key or values that one finding may carry
 */
public record FindingWriter(Comparison comparison, boolean values, long maxChars) {
  /** Stands in for a key that is too long, or is a whole row and would give every value away. */
  private static final String KEY_DIGEST = "key_sha256";

  /** A writer of findings that are small enough to keep in bulk and to send to Kafka. */
  public static FindingWriter bounded(Comparison comparison, boolean values) {
    return new FindingWriter(comparison, values, 16_384);
  }

  public Finding of(Difference difference) {
    Row source = difference.source();
    Row target = difference.target();
    List<Integer> shown =
        source != null && target != null
            ? comparison.differingColumns(source, target)
            : IntStream.range(0, comparison.columns().size())
                .filter(i -> !comparison.key().contains(i) && difference.duplicate() == null)
                .boxed()
                .toList();
    Map<String, Finding.Values> columns = new LinkedHashMap<>();
    for (int index : shown) {
      columns.put(
          comparison.columns().get(index).name(),
          new Finding.Values(
              shown(difference, Side.SOURCE, index), shown(difference, Side.TARGET, index)));
    }
    return of(difference, columns);
  }

  /** With these in place of the columns. */
  public Finding of(Difference difference, Map<String, Finding.Values> columns) {
    Map<String, Finding.Values> fitted = new LinkedHashMap<>(columns);
    long length = columns.values().stream().mapToLong(Finding.Values::length).sum();
    if (length > maxChars) {
      List<Map.Entry<String, Finding.Values>> longestFirst = new ArrayList<>(fitted.entrySet());
      longestFirst.sort(Comparator.comparingLong(column -> -column.getValue().length()));
      for (Map.Entry<String, Finding.Values> column : longestFirst) {
        if (length > maxChars) {
          Finding.Values excerpts = column.getValue().abridged();
          length += excerpts.length() - column.setValue(excerpts).length();
        }
      }
    }
    Finding finding =
        new Finding(
            Finding.State.OPEN,
            comparison.table(),
            named(difference.key()),
            difference.kind(),
            fitted,
            false,
            null,
            0,
            null,
            shardsOf(difference),
            null);
    return values && length <= maxChars ? finding : finding.withoutValues();
  }

  private List<String> shardsOf(Difference difference) {
    return comparison.definition().pair().sharding().equals(TablePair.Sharding.NONE)
        ? List.of()
        : Stream.of(Side.values())
            .flatMap(side -> difference.rows(side).stream())
            .flatMap(row -> Stream.ofNullable(row.shard()))
            .distinct()
            .toList();
  }

  /** The finding for the columns that the target lacks, with their types on the source. */
  public Optional<Finding> ofSchema() {
    Map<String, Finding.Values> columns = new LinkedHashMap<>();
    comparison
        .lacking()
        .forEach(column -> columns.put(column.name(), new Finding.Values(column.declared(), null)));
    return columns.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Finding(
                Finding.State.OPEN,
                comparison.table(),
                Map.of(),
                Finding.Type.SCHEMA,
                columns,
                false,
                null,
                0,
                null));
  }

  /** The key that a row's finding names, unless it was made with other key columns or is hidden. */
  public Optional<Key> keyOf(Finding finding) {
    return List.copyOf(finding.key().keySet()).equals(comparison.keyNames())
        ? Optional.of(new Key(new ArrayList<>(finding.key().values())))
        : Optional.empty();
  }

  /** The key as a finding names it. */
  public Map<String, @Nullable String> named(Key key) {
    Map<String, @Nullable String> named = new LinkedHashMap<>();
    if ((comparison.wholeRowKey() && !values) || !fit(key.parts().stream())) {
      named.put(KEY_DIGEST, Digests.sha256(key.parts()));
      return named;
    }
    List<String> names = comparison.keyNames();
    for (int i = 0; i < names.size(); i++) {
      named.put(names.get(i), key.parts().get(i));
    }
    return named;
  }

  private boolean fit(Stream<@Nullable String> texts) {
    return texts.filter(Objects::nonNull).mapToLong(String::length).sum() <= maxChars;
  }

  private @Nullable String shown(Difference difference, Side side, int column) {
    return comparison.columns().get(column).shown(side, difference.value(side, column));
  }
}
