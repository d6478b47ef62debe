package dev.lockstep.watch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.config.Config;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.report.RecordFormat;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.converge.ConvergerSettings;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.ledger.Outbox;
import dev.lockstep.watch.progress.WatchedTables;
import java.io.Serializable;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the job's tasks need to know.
 *
 * @param streamed the sides that have a change stream
 * @param terminal the format in which records go to standard output, or null for none
 */
public record WatchSpec(
    Config config, List<TablePair> pairs, Set<Side> streamed, @Nullable RecordFormat terminal)
    implements Serializable {
  /** The pairs that are watched under one roster. */
  public record Tables(Roster roster, Map<String, TablePair> byId) {
    public boolean contain(TablePair pair) {
      return pair.equals(byId.get(pair.id()));
    }
  }

  public Stores openStores(int connections) {
    return WatchStores.open(config, connections);
  }

  public Ledger openLedger() {
    return LedgerLocator.open(config);
  }

  /** Where announced records go, beside the ledger. */
  public Set<Outbox.Output> outputs() {
    return Stream.of(Outbox.Output.values())
        .filter(output -> (output == Outbox.Output.KAFKA ? config.kafka() : terminal) != null)
        .collect(toSet());
  }

  /** Whether tables can join while it runs. */
  public boolean mayGrow() {
    return config.tables().stream().anyMatch(WatchedTables::mayGrow);
  }

  /**
   * Its pairs, and those that have joined. It gives {@code known} again if they are the same, as
   * there may be thousands.
   */
  public Tables tables(Ledger ledger, @Nullable Tables known) {
    if (known != null && !mayGrow()) {
      return known;
    }
    Roster roster = ledger.roster(config.scope());
    return known != null && known.roster().equals(roster)
        ? known
        : new Tables(
            roster,
            roster.with(pairs).stream()
                .collect(
                    toMap(TablePair::id, pair -> pair, (one, same) -> one, LinkedHashMap::new)));
  }

  /** The pairs whose targets the job itself loads. */
  public List<TablePair> loaded() {
    return pairs.stream().filter(config::loads).toList();
  }

  public ConvergerSettings rules(String table) {
    Config.Billing billing = config.billing();
    boolean loaded =
        config.loading() != null && loaded().stream().anyMatch(pair -> pair.id().equals(table));
    Duration cycle =
        billing
            .roundsEvery()
            .plus(loaded ? requireNonNull(config.loading()).every() : Duration.ZERO);
    return loaded || config.source().isBilled() || config.target().isBilled()
        ? rules()
            .billed(
                billing.sweepEvery(),
                new ConvergerSettings.CostPolicy(
                    billing.roundsEvery(), cycle.multipliedBy(2), loaded))
        : rules();
  }

  private ConvergerSettings rules() {
    Config.RoundSettings rounds = config.rounds();
    return new ConvergerSettings(
        rounds.grace(),
        rounds.confirm(),
        rounds.maxLag(),
        config.pipeline().lanes(),
        rounds.maxOpen(),
        config.sweep().every(),
        config.sweep().unstreamedEvery(),
        config.values());
  }
}
