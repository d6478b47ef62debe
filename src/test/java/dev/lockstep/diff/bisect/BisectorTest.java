package dev.lockstep.diff.bisect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.testing.Diffs;
import dev.lockstep.testing.Schemas;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class BisectorTest {
  private static final List<String> NAMES = List.of("a", "b", "c");

  @Provide
  Arbitrary<List<Row>> rows() {
    Arbitrary<String> word = Arbitraries.strings().withChars("ab|").ofMaxLength(3);
    return Combinators.combine(word, word, word.injectNull(0.2))
        .as((a, b, c) -> Row.of(a, b, c))
        .list()
        .ofMaxSize(120);
  }

  @Provide
  Arbitrary<BisectSizes> tunings() {
    Arbitrary<Integer> small = Arbitraries.integers().between(2, 6);
    return Combinators.combine(
            Arbitraries.integers().between(1, 20),
            small,
            small,
            small,
            Arbitraries.integers().between(1, 60),
            Arbitraries.of(3000L, 1L << 20))
        .as(BisectSizes::new);
  }

  /** Keys repeat and rows repeat, and a key of three columns is the whole row. */
  @Property(tries = 1500)
  void findsWhatANaiveDiffFinds(
      @ForAll("rows") List<Row> shared,
      @ForAll("rows") List<Row> loose,
      @ForAll @IntRange(max = 12) int strays,
      @ForAll @IntRange(min = 1, max = 3) int keyColumns,
      @ForAll boolean indexed,
      @ForAll long seed,
      @ForAll Fingerprint fingerprint,
      @ForAll("tunings") BisectSizes tuning) {
    List<Row> source = new ArrayList<>(shared);
    List<Row> target = new ArrayList<>(shared);
    loose.stream()
        .limit((long) strays * strays)
        .forEach(row -> ((row.hashCode() & 2) == 0 ? source : target).add(row));
    Random pauses = new Random(seed);
    AtomicLong clock = new AtomicLong();
    if (pauses.nextBoolean()) {
      Collections.reverse(target);
    }
    Comparison comparison = comparison(keyColumns, indexed && keyColumns < 3);

    Bisector bisector =
        new Bisector(
            comparison,
            new MemoryReader(comparison, source, new AtomicLong()),
            new MemoryReader(comparison, target, new AtomicLong()),
            new BisectOptions(
                fingerprint,
                tuning,
                7,
                BisectOptions.Attempts.ONE,
                () -> clock.addAndGet(pauses.nextLong(3_000_000_000L))));

    assertThat(Diffs.bisected(bisector)).isEqualTo(Diffs.naive(source, target, keyColumns));
  }

  @Test
  void readsOnlyTheNeighboursOfADifference() {
    List<Row> source =
        IntStream.range(10_000, 15_000)
            .mapToObj(id -> Row.of(Integer.toString(id), "b", "c"))
            .toList();
    List<Row> target = new ArrayList<>(source);
    target.set(3456, Row.of("13456", "b", "other"));
    Comparison comparison = comparison(1, true);
    AtomicLong read = new AtomicLong();

    Diffs.Result result =
        Diffs.bisected(
            new Bisector(
                comparison,
                new MemoryReader(comparison, source, read),
                new MemoryReader(comparison, target, read),
                new BisectOptions(
                    null,
                    new BisectSizes(512, 4, 8, 8, 1000, 1 << 20),
                    7,
                    BisectOptions.Attempts.ONE,
                    () -> 0)));

    assertThat(result.differences()).containsExactly("changed [13456]");
    assertThat(read.get()).isLessThanOrEqualTo(2 * 16);
  }

  @Test
  void refusesAKeyThatFarTooManyRowsShare() {
    String wide = "x".repeat(1 << 20);
    assertThatThrownBy(
            () ->
                RowJoin.of(
                    comparison(1, false),
                    1 << 20,
                    rows ->
                        IntStream.range(0, 200)
                            .forEach(i -> rows.accept(Row.of("same", wide, Integer.toString(i)))),
                    rows -> {}))
        .isInstanceOf(LockstepException.class)
        .hasMessageContaining("Choose a key");
  }

  private static Comparison comparison(int keyColumns, boolean indexed) {
    List<String> key = keyColumns == 3 ? List.of() : NAMES.subList(0, keyColumns);
    TableSchema table =
        new TableSchema(
            Schemas.TABLE,
            NAMES.stream().map(name -> Schemas.column(name, Kind.TEXT)).toList(),
            List.of(),
            indexed ? List.of(key) : List.of(),
            100,
            true);
    return new Comparison(
        new PairDefinition(
            new TablePair(Schemas.TABLE, Schemas.TABLE, Scope.keyedBy(key), false), table, table));
  }
}
