package dev.lockstep.job;

import static java.util.Objects.requireNonNull;

import dev.lockstep.converge.Input;
import dev.lockstep.converge.Probe;
import dev.lockstep.ledger.Ledger;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TablePair;
import dev.lockstep.model.WriteCount;
import dev.lockstep.spi.Stores;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The job's regular look at both databases. The order of its steps is what makes a probe sound:
 * whatever was committed before a request is covered by the source's position, whatever the target
 * did until it had applied that is covered by the target's, and the catalogs are read last.
 */
final class Pacer {
  private final WatchSpec spec;
  private final Stores stores;
  private final Ledger ledger;
  private final Catalogs catalogs;
  private final Map<TablePair, Barriers.Taken> probed = new HashMap<>();
  private @Nullable Barriers barriers;

  Pacer(WatchSpec spec, Stores stores, Ledger ledger) {
    this.spec = spec;
    this.stores = stores;
    this.ledger = ledger;
    this.catalogs = new Catalogs(stores, spec);
  }

  /** One input for each table. */
  List<Addressed> tick() {
    try {
      return look();
    } catch (LockstepException failure) {
      return spec.pairs().stream()
          .map(pair -> new Addressed(pair.id(), new Input.Blocked(failure.getMessage(), false)))
          .toList();
    }
  }

  private List<Addressed> look() {
    ledger.attend();
    if (barriers == null) {
      barriers =
          new Barriers(
              stores, spec.config(), spec.pairs(), Barriers.heartbeats(stores, spec.config()));
    }
    long began = System.currentTimeMillis();
    long request = ledger.newestRequest();
    barriers.take(request);
    Map<TableName, Barriers.State> states = barriers.statesWithLoads();
    Position target = stores.target().position();
    Map<TablePair, Catalogs.View> views = catalogs.look(request);
    Set<Side> bypassable = catalogs.bypassable();
    Map<Side, Map<TableName, WriteCount>> counts = new EnumMap<>(Side.class);
    bypassable.forEach(side -> counts.put(side, catalogs.countWrites(side)));
    String caveat = catalogs.caveat(request);

    List<Addressed> inputs = new ArrayList<>();
    for (TablePair pair : spec.pairs()) {
      Barriers.State barrier = requireNonNull(states.get(pair.target()));
      Catalogs.View view =
          barrier.copying()
              ? new Catalogs.Unready(barrier.via() + " is still copying the table")
              : requireNonNull(views.get(pair));
      if (barrier.obstacle() != null) {
        inputs.add(new Addressed(pair.id(), new Input.Blocked(barrier.obstacle(), false)));
      } else if (view instanceof Catalogs.Ready ready) {
        Barriers.Taken passed = barriers.newestPassed(barrier);
        boolean fresh = passed != null && !passed.equals(probed.put(pair, passed));
        Probe probe =
            passed != null && fresh
                ? new Probe(passed.at(), passed.request(), passed.position(), target)
                : null;
        inputs.add(
            new Addressed(
                pair.id(),
                new Input.Tick(
                    ready.definition(),
                    ready.stamp(),
                    ready.streamed(),
                    ready.partly(),
                    barrier.evidence(),
                    barrier.applied(),
                    barriers.lagMillis(barrier),
                    probe,
                    caveat,
                    request,
                    new Input.Counts(began, bypassable, countsOf(pair, counts)))));
      } else if (view instanceof Catalogs.Unpaired unpaired) {
        inputs.add(
            new Addressed(
                pair.id(), new Input.Unpaired(unpaired.onlyIn(), began, caveat, request)));
      } else if (view instanceof Catalogs.Unready unready) {
        inputs.add(new Addressed(pair.id(), new Input.Blocked(unready.reason(), true)));
      }
    }
    barriers.forgetPassed(states.values());
    return inputs;
  }

  private static Map<Side, WriteCount> countsOf(
      TablePair pair, Map<Side, Map<TableName, WriteCount>> all) {
    Map<Side, WriteCount> own = new EnumMap<>(Side.class);
    all.forEach(
        (side, tables) ->
            Stream.ofNullable(tables.get(pair.on(side))).forEach(count -> own.put(side, count)));
    return own;
  }
}
