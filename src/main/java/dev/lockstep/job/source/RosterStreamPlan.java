package dev.lockstep.job.source;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.stream.StreamPlan;
import dev.lockstep.watch.CascadeFollower;
import dev.lockstep.watch.StreamedKeyEvaluator;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.ledger.Ledger;
import io.debezium.relational.Tables;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one side's stream in step with the roster in the ledger. It opens what it needs on first
 * use.
 */
public final class RosterStreamPlan implements StreamPlan {
  private static final long REFRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final WatchSpec spec;
  private final Side side;
  private final int server;
  private final StreamedKeyEvaluator keys;
  private final CascadeFollower cascades;
  private final Stores stores;
  private final boolean mayCascade;
  private volatile @Nullable Ledger ledger;
  private Roster roster = Roster.EMPTY;
  private List<TablePair> announced = List.of();
  private List<TablePair> announcedAdoptions = List.of();
  private long askedAt = System.nanoTime() - REFRESH_NANOS;

  public RosterStreamPlan(WatchSpec spec, Side side, int server) {
    this.server = server;
    this.spec = spec;
    this.side = side;
    this.stores = Stores.open(spec.config().source(), spec.config().target(), 1);
    this.cascades = new CascadeFollower(stores, side);
    this.keys = new StreamedKeyEvaluator(stores, side, server);
    this.mayCascade =
        spec.streamed().size() == 2
            && Stream.of(Side.values()).allMatch(each -> stores.servers(each).size() == 1)
            && spec.streamed().stream()
                .anyMatch(each -> stores.on(each).capture(spec.config().name()).canBeBypassed());
  }

  @Override
  public Optional<Tables> newTables() {
    if (System.nanoTime() - askedAt < REFRESH_NANOS || !(announced.isEmpty() || spec.mayGrow())) {
      return Optional.empty();
    }
    askedAt = System.nanoTime();
    readRoster();
    if (!announced.isEmpty() && roster.adopted().equals(announcedAdoptions)) {
      return Optional.empty();
    }
    announcedAdoptions = roster.adopted();
    List<TablePair> pairs =
        roster.with(spec.pairs()).stream()
            .filter(pair -> !TablePair.isBeside(pair.on(side)))
            .toList();
    if (pairs.equals(announced)) {
      return Optional.empty();
    }
    announced = pairs;
    return Optional.of(
        new Tables(
            pairs.stream().flatMap(pair -> pair.streamedOn(side, server).stream()).collect(toSet()),
            new StreamEvent.Following(pairs)));
  }

  /**
   * The roster is read after the batch, so a cascade in it is followed from before any sweep that
   * relies on that.
   */
  @Override
  public List<StreamEvent> complete(List<StreamEvent> raw) {
    List<StreamEvent> batch = keys.complete(raw);
    if (!mayCascade) {
      return batch;
    } else if (batch.stream().anyMatch(StreamEvent.OfTable.class::isInstance)) {
      readRoster();
      cascades.follow(roster, spec.pairs());
    }
    return cascades.complete(batch);
  }

  /** A failure must not pass for the log's, after which the batch would be handed over as it is. */
  private void readRoster() {
    try {
      Ledger open = ledger == null ? spec.openLedger() : ledger;
      ledger = open;
      roster = open.roster(spec.config().scope());

    } catch (LockstepException away) {
      throw new IllegalStateException(away);
    }
  }

  @Override
  public void close() {
    try (Ledger unused = ledger) {
      stores.close();
    }
  }
}
