package dev.lockstep.watch.load;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.load.NewKeyTracker;
import dev.lockstep.load.TableLoader;
import dev.lockstep.model.Key;
import dev.lockstep.model.LoadProgress;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out one table's cycles of loading in a watch, one at a time. */
public final class LoadCycleRunner {
  /** {@code repaired} are the keys of findings whose ranges were replaced. */
  public record Outcome(boolean failed, List<Key> repaired) {}

  private final WatchSpec spec;
  private final Config.Loading loading;
  private final LoadContext loads;
  private final TablePair pair;
  private LoadProgress progress = new LoadProgress(Position.NONE, null);
  private long repairNotBefore;

  public LoadCycleRunner(WatchSpec spec, LoadContext loads, TablePair pair) {
    this.spec = spec;
    this.loading = requireNonNull(spec.config().loading());
    this.loads = loads;
    this.pair = pair;
  }

  public Outcome run(NewKeyTracker.Cycle cycle) {
    try {
      if (cycle instanceof NewKeyTracker.Idle idle) {
        reach(idle.upTo());
      } else if (cycle instanceof NewKeyTracker.Known known) {
        load(known.lowest());
        reach(known.upTo());
      } else {
        Position before = loads.source().position();
        load(null);
        setProgress(before, null);
      }
      return new Outcome(false, loading.repair() ? repair() : List.of());
    } catch (LockstepException failure) {
      setProgress(progress.applied(), failure.getMessage());
      return new Outcome(true, List.of());
    }
  }

  private void load(@Nullable Key lowest) {
    withLoader(
        loader -> {
          loader.reviewFrom(lowest);
          loader.orderNew();
        });
  }

  private List<Key> repair() {
    if (System.currentTimeMillis() < repairNotBefore) {
      return List.of();
    }
    repairNotBefore = System.currentTimeMillis() + loading.every().toMillis();
    List<Finding> findings;
    try (Ledger ledger = spec.openLedger()) {
      findings = ledger.openFindings(pair.id());
    }
    List<Key> keys = new ArrayList<>();
    if (findings.stream().anyMatch(finding -> finding.kind() != Finding.Type.SCHEMA)) {
      withLoader(
          loader -> {
            keys.addAll(loader.keysOf(findings));
            loader.orderRepair(keys);
          });
    }
    return keys;
  }

  /** What was left pending is finished first, since a pending range is not reviewed. */
  private void withLoader(Consumer<TableLoader> order) {
    try (StateDirectory.Claim unused = loads.lock(pair)) {
      TableLoader loader = loads.loader(pair);
      loader.finishHere();
      order.accept(loader);
      loader.finishHere();
      loader
          .trouble()
          .ifPresent(
              why -> {
                throw new LockstepException(why);
              });
    }
  }

  private void reach(Position position) {
    setProgress(position.covers(progress.applied()) ? position : progress.applied(), null);
  }

  private void setProgress(Position applied, @Nullable String obstacle) {
    LoadProgress now = new LoadProgress(applied, obstacle);
    if (!now.equals(progress)) {
      loads.ledger().setProgress(pair.id(), now);
      progress = now;
    }
  }
}
