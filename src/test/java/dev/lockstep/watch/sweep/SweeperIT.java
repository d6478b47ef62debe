package dev.lockstep.watch.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.testing.Watching;
import dev.lockstep.watch.WatchSpec;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("watch")
class SweeperIT {
  @RegisterExtension final Watching watch = new Watching();

  @Test
  void whatIsKeptForATableGoesWhenItsSweepEndsOrTooManyAreKept() {
    List<TablePair> pairs =
        Stream.of("a", "b", "c")
            .map(name -> new TableName("public", name))
            .map(name -> new TablePair(name, name, Scope.WHOLE, false))
            .toList();
    watch.db.both(
        "CREATE TABLE a (id int PRIMARY KEY)",
        "CREATE TABLE b (LIKE a)",
        "CREATE TABLE c (LIKE a)");
    try (Sweeper sweeper =
        new Sweeper(new WatchSpec(watch.config(), pairs, Set.of(), null), 1, 2)) {
      TableSweep first = sweeper.sweep(pairs.get(0), 1);
      TableSweep second = sweeper.sweep(pairs.get(1), 1);
      assertThat(sweeper.sweep(pairs.get(0), 1)).isSameAs(first);

      var unused = sweeper.sweep(pairs.get(2), 1);
      assertThat(sweeper.sweep(pairs.get(0), 1)).isSameAs(first);
      assertThat(sweeper.sweep(pairs.get(1), 1)).isNotSameAs(second);

      sweeper.finish(pairs.get(0));
      assertThat(sweeper.sweep(pairs.get(0), 1)).isNotSameAs(first);
    }
  }
}
