package dev.lockstep.diff.repair;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.Comparison;
import dev.lockstep.diff.lag.ReplicationWait;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.SupportsReplication;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.spi.write.WritesRefusedException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One repair: the suspects' keys are read again, a batch at a time, and those that still differ are
 * repaired.
 *
 * <p>One thread makes it from the keys that differed, has it wait for replication, and then either
 * plans or applies it, once.
 */
public final class Repair {
  /** Hears how it goes. */
  public interface Listener {
    /** One transaction's statements: before they are printed, or after they have run. */
    void transaction(TableName table, List<String> statements);

    void note(String text);

    /** A key that stays as it is. */
    void left(Comparison comparison, Key key, String why);
  }

  /** So many refusals in a row mean that the fault is not with the rows. */
  private static final int MAX_REFUSALS = 1_000;

  private final Stores stores;
  private final WriteOperations target;
  private final List<ForeignKeyOrder.Step> steps;
  private final List<TableRepairer> tables;
  private final TriggerPolicy triggers;
  private final boolean fireTriggers;
  private final Listener listener;

  /**
   * @param server the one among the target's whose tables it repairs
   * @param fireTriggers has it write as any client does, and not as replication would
   */
  public Repair(
      Stores stores,
      RepairCandidates suspects,
      int server,
      boolean fireTriggers,
      Listener listener) {
    this.stores = stores;
    this.target = stores.only(Side.TARGET, server).writable(Side.TARGET).writeOperations();
    List<WriteOperations.ForeignKey> foreignKeys = target.foreignKeys();
    this.tables =
        suspects.tables().stream()
            .filter(table -> table.targetServer() == server)
            .map(table -> new TableRepairer(stores, target, table, foreignKeys))
            .toList();
    this.steps = ForeignKeyOrder.of(tables, foreignKeys);
    this.triggers = new TriggerPolicy(target.triggers(), tables, fireTriggers);
    this.fireTriggers = fireTriggers;
    this.listener = listener;
    if (tables.stream().anyMatch(table -> readsWhatItWrites(table, server))) {
      throw new LockstepException(
          "the source and the target are one table, so a repair would change its own source. Check"
              + " the URLs and the names");
    }
  }

  private boolean readsWhatItWrites(TableRepairer table, int server) {
    return table.pair().shards(Side.SOURCE).stream()
        .filter(shard -> shard.tables().contains(table.target()))
        .map(shard -> stores.between(shard.server(), server))
        .anyMatch(two -> two.source().identity().equals(two.target().identity()));
  }

  /**
   * Waits until replication has delivered the source's rows as they are now. A row that it inserted
   * or deleted after the repair had done so would stop it for good. Returns false if it has not.
   */
  public boolean awaitReplication(ReplicationWait replication) {
    List<TableRepairer> replicated =
        tables.stream().filter(table -> replication.carrier(table.pair()).isPresent()).toList();
    tables.forEach(
        table ->
            table
                .pair()
                .legs()
                .forEach(
                    leg ->
                        requireNoOtherReplication(
                            stores.between(leg.sourceServer(), leg.targetServer()),
                            leg.pair(),
                            replicated.contains(table),
                            replication)));
    if (replicated.isEmpty()) {
      return true;
    }
    steps.stream()
        .filter(step -> replicated.contains(step.table()))
        .forEach(step -> step.batches().forEach(step.table()::pinSource));
    ReplicationWait.Goal goal = replication.goal();
    return replicated.stream().allMatch(table -> replication.await(table.pair(), goal));
  }

  /**
   * Refuses where replication may collide with the repair, and there is no telling when it cannot.
   */
  private static void requireNoOtherReplication(
      Stores stores, TablePair pair, boolean hasBarrier, ReplicationWait replication) {
    Optional<String> risk =
        new ReplicationWait(
                new Stores(/* source= */ stores.target(), /* target= */ stores.source()),
                replication.maxLag())
            .carrier(
                new TablePair(
                    /* source= */ pair.target(), /* target= */ pair.source(), Scope.WHOLE, false))
            .map(
                via ->
                    "the source is a copy of the target, by "
                        + via
                        + ". Check the order of the URLs");
    if (!hasBarrier && stores.target() instanceof SupportsReplication replica) {
      risk = risk.or(() -> replica.replicationInto(pair, stores.source()));
    }
    if (!hasBarrier && stores.source() instanceof SupportsReplication replica) {
      risk =
          risk.or(
              () ->
                  replica
                      .staleness(pair.source())
                      .map(
                          why ->
                              "the source may lack rows that the target rightly has: "
                                  + why
                                  + ". Give the primary as the source"));
    }
    if (risk.isPresent()) {
      throw new LockstepException(
          "nothing was repaired in %s, as %s. If no such replication will run again, give --replication-is-dead"
              .formatted(pair.target(), risk.get()));
    }
  }

  /** Hands the statements over, and runs none. */
  public void plan() {
    triggers.notes().forEach(listener::note);
    for (ForeignKeyOrder.Step step : steps) {
      step.batches().stream()
          .map(keys -> repairs(step, keys))
          .filter(repairs -> !repairs.isEmpty())
          .forEachOrdered(
              repairs -> listener.transaction(step.table().target(), sql(step, repairs)));
    }
  }

  /**
   * A key that the target refuses is tried again for as long as others get through, as one of them
   * may have been in its way.
   */
  public void apply() {
    if (!fireTriggers) {
      triggers.enforce();
    }
    triggers.notes().forEach(listener::note);
    List<ForeignKeyOrder.Step> round = steps;
    while (!round.isEmpty()) {
      List<ForeignKeyOrder.Step> again = new ArrayList<>();
      List<Runnable> refusals = new ArrayList<>();
      for (ForeignKeyOrder.Step step : round) {
        Map<Key, String> refused = apply(step);
        refused.forEach(
            (key, why) -> refusals.add(() -> listener.left(step.table().comparison(), key, why)));
        if (!refused.isEmpty()) {
          again.add(step.keeping(refused.keySet()));
        }
      }
      if (refusals.size() == round.stream().mapToInt(ForeignKeyOrder.Step::size).sum()) {
        refusals.forEach(Runnable::run);
        return;
      }
      round = again;
    }
  }

  /** Returns the keys that the target refused, and why. */
  private Map<Key, String> apply(ForeignKeyOrder.Step step) {
    Map<Key, String> refused = new LinkedHashMap<>();
    int inARow = 0;
    for (List<Key> keys : step.batches()) {
      List<KeyRepair.Statements> repairs = repairs(step, keys);
      int before = refused.size();
      run(step, repairs, refused);
      inARow = refused.size() - before == repairs.size() ? inARow + repairs.size() : 0;
      findHeldBack(step.table(), repairs, refused);
      if (inARow >= MAX_REFUSALS) {
        throw new LockstepException(
            "the repair was stopped after 1,000 refusals in a row: "
                + refused.values().iterator().next());
      }
    }
    return refused;
  }

  /** The deletion of a row to which others refer does nothing, and raises no error. */
  private static void findHeldBack(
      TableRepairer table, List<KeyRepair.Statements> ran, Map<Key, String> refused) {
    if (table.referring().isEmpty() || ran.isEmpty()) {
      return;
    }
    String children =
        table.referring().stream()
            .map(key -> key.table().toString())
            .distinct()
            .collect(joining(" or "));
    List<Key> extra = ran.stream().map(KeyRepair::key).filter(table::isExtra).toList();
    (extra.isEmpty() ? List.<KeyRepair>of() : table.planRepairs(extra))
        .stream()
            .filter(ran::contains)
            .forEach(
                mend ->
                    refused.putIfAbsent(
                        mend.key(),
                        "rows of " + children + " refer to it. Repair or delete those first"));
  }

  /** A transaction that fails is halved, until the keys at fault stand alone. */
  private void run(
      ForeignKeyOrder.Step step, List<KeyRepair.Statements> repairs, Map<Key, String> refused) {
    if (repairs.isEmpty()) {
      return;
    }
    try {
      target.apply(sql(step, repairs));
      listener.transaction(step.table().target(), sql(step, repairs));
    } catch (UnavailableException | WritesRefusedException notOfTheRows) {
      throw notOfTheRows;
    } catch (LockstepException refusal) {
      if (repairs.size() == 1) {
        refused.put(repairs.get(0).key(), WriteChecks.reason(refusal.getMessage()));
      } else {
        run(step, repairs.subList(0, repairs.size() / 2), refused);
        run(step, repairs.subList(repairs.size() / 2, repairs.size()), refused);
      }
    }
  }

  private List<KeyRepair.Statements> repairs(ForeignKeyOrder.Step step, List<Key> keys) {
    List<KeyRepair.Statements> repairs = new ArrayList<>();
    for (KeyRepair mend : step.table().planRepairs(keys)) {
      if (mend instanceof KeyRepair.Statements statements) {
        repairs.add(statements);
      } else if (mend instanceof KeyRepair.Left left) {
        listener.left(step.table().comparison(), left.key(), left.why());
      }
    }
    return repairs;
  }

  private List<String> sql(ForeignKeyOrder.Step step, List<KeyRepair.Statements> repairs) {
    return Stream.of(
            triggers.preamble(step.table().target()),
            repairs.stream().flatMap(mend -> mend.first().stream()),
            repairs.stream().flatMap(mend -> mend.sql().stream()))
        .flatMap(part -> part)
        .toList();
  }

  /** Reads every suspect's key again, and counts those that differ. */
  public long stillDiffering() {
    return steps.stream()
        .mapToLong(
            step ->
                step.batches().stream()
                    .mapToLong(keys -> step.table().planRepairs(keys).size())
                    .sum())
        .sum();
  }
}
