package dev.lockstep.watch;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.diff.ChunkComparer;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.load.LoadedTable;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.EmptyFilters;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.SharedTargets;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.spi.replication.DoctorAdvice.Level;
import dev.lockstep.spi.replication.SupportsReplication;
import dev.lockstep.spi.write.Warehouse;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.notify.KafkaTopicAdmin;
import dev.lockstep.watch.progress.SideCapture;
import dev.lockstep.watch.progress.TargetWithDataset;
import dev.lockstep.watch.sweep.Sweeper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Checks that a config can be watched, and without harm. It changes nothing. */
public final class Doctor {
  /**
   * What the doctor found, the tables that the config stands for, and the sides that have a stream.
   */
  public record Report(List<DoctorAdvice> advice, List<TablePair> pairs, Set<Side> streamed) {
    public List<String> at(Level level) {
      return advice.stream().filter(each -> each.level() == level).map(DoctorAdvice::text).toList();
    }

    void requireNoError() {
      if (!at(Level.ERROR).isEmpty()) {
        throw new LockstepException(String.join("\n", at(Level.ERROR)));
      }
    }
  }

  private final Config config;
  private final Stores stores;
  private final Set<DoctorAdvice> advice = new LinkedHashSet<>();
  private final List<TablePair> pairs = new ArrayList<>();
  private final List<Comparison> comparisons = new ArrayList<>();

  private final List<Projection> loaded = new ArrayList<>();
  private final Set<Side> streamed = EnumSet.noneOf(Side.class);

  private Doctor(Config config, Stores stores) {
    this.config = config;
    this.stores = stores;
  }

  public static Report examine(Config config, Stores stores) {
    return examine(config, stores, true);
  }

  /** {@code keepsState} is whether the state folder will be used. */
  static Report examine(Config config, Stores stores, boolean keepsState) {
    Doctor doctor = new Doctor(config, stores);
    doctor.checkAll(keepsState);
    return new Report(List.copyOf(doctor.advice), List.copyOf(doctor.pairs), doctor.streamed);
  }

  /**
   * What an administrator would run on each server, by its URL. Fails unless the tables can be
   * described.
   */
  public static Map<String, ChangeCapture.AdminScript> adminScripts(Config config, Stores stores) {
    Pairing pairing = TablePlanner.pairWatch(config, stores);
    if (!pairing.problems().isEmpty()) {
      throw new LockstepException(String.join("\n", pairing.problems()));
    }
    Function<TablePair, PairDefinition> definitions =
        stores.describeAll(
            pairing.twoSided().stream().filter(pair -> !config.loads(pair)).toList());
    List<Comparison> tables =
        pairing.twoSided().stream()
            .map(
                pair ->
                    config.loads(pair)
                        ? LoadedTable.survey(stores.source().describe(pair.source()), pair)
                        : new Comparison(definitions.apply(pair)))
            .toList();
    Map<String, ChangeCapture.AdminScript> scripts = new LinkedHashMap<>();
    for (Side side : Side.values()) {
      SideCapture capture = new SideCapture(stores, config, side);
      for (int server = 0;
          server < capture.servers().size() && !config.unstreamed().contains(side);
          server++) {
        scripts.put(
            "the " + side + ", " + config.on(side).servers().get(server),
            capture.servers().get(server).adminScript(capture.streamedOn(server, tables)));
      }
    }
    scripts.values().removeIf(script -> script.statements().isEmpty());
    return scripts;
  }

  private void checkAll(boolean keepsState) {
    for (Side side : Side.values()) {
      check(() -> stores.on(side).tables());
    }
    boolean reached = advice.isEmpty();
    stores.caveats().forEach(caveat -> add(Level.WARNING, "%s", caveat));
    if (reached) {
      check(this::checkTables);
      for (Side side : Side.values()) {
        check(() -> checkStream(side));
      }
      check(() -> advice.addAll(new BarrierChecks(config, stores, comparisons, streamed).run()));
      check(() -> advice.addAll(SweepChecks.run(config, stores, comparisons, streamed)));
    }
    check(this::checkKafka);
    check(this::checkLedger);
    if (keepsState) {
      check(this::checkState);
    }
  }

  private void checkStream(Side side) {
    SideCapture capture = new SideCapture(stores, config, side);
    List<ChangeCapture> servers = capture.servers();
    Optional<String> absence =
        config.unstreamed().contains(side)
            ? Optional.of("the config says so")
            : IntStream.range(0, servers.size())
                .boxed()
                .flatMap(
                    server ->
                        servers
                            .get(server)
                            .absence(capture.tablesOn(server, pairs))
                            .map(why -> at(side, server) + why)
                            .stream())
                .findFirst();
    if (absence.isPresent()) {
      add(
          Level.WARNING,
          "the %s has no stream, so only sweeps see its changes and cutover waits for a fresh one:"
              + " %s",
          side,
          absence.get());
      if (servers.stream().anyMatch(ChangeCapture::exists)) {
        add(
            Level.WARNING,
            "the %s still keeps its log for an earlier stream of this watch. Run lockstep reset",
            side);
      }
      return;
    }
    streamed.add(side);
    checkProvidedSlots(side);
    comparisons.forEach(
        table ->
            capture
                .obstacle(table)
                .ifPresent(
                    why ->
                        add(
                            Level.NOTE,
                            "%s on the %s will be swept, not streamed: %s",
                            table.table(),
                            side,
                            why)));
    for (int server = 0; server < servers.size(); server++) {
      for (DoctorAdvice each :
          servers
              .get(server)
              .examine(
                  Stream.concat(
                          capture.streamedOn(server, comparisons).stream(),
                          side == Side.SOURCE ? loaded.stream() : Stream.empty())
                      .toList(),
                  config.safeguards().trustedLogs().contains(side))) {
        add(each.level(), "%s%s", at(side, server), each.text());
      }
    }
    if (servers.size() > 1
        && servers.get(0).canBeBypassed()
        && !config.safeguards().trustedLogs().contains(side)) {
      add(
          Level.WARNING,
          "on the %s's several servers, a write under sql_log_bin = 0 is seen only by a sweep, so"
              + " cutover waits for a fresh one. If none is made, give each trust-log: true",
          side);
    }
  }

  /**
   * A subscription that is stopped does not hold its slot, and would never get what Lockstep took
   * from it.
   */
  private void checkProvidedSlots(Side side) {
    config.on(side).servers().stream()
        .flatMap(server -> Stream.ofNullable(server.provided().slot()))
        .filter(
            slot ->
                stores.supporting(SupportsReplication.class).stream()
                    .anyMatch(store -> store.readsSlot(slot)))
        .forEach(
            slot ->
                add(
                    Level.ERROR,
                    "the slot %s on the %s is a subscription's, which would lose the changes that"
                        + " Lockstep took. Give Lockstep a slot of its own",
                    slot,
                    side));
  }

  /** Begins what is said of one of a side's several servers. */
  private String at(Side side, int server) {
    List<Endpoint.Server> shards = config.on(side).shards();
    return shards.isEmpty() ? "" : "server " + shards.get(server).name() + ": ";
  }

  private void checkTables() {
    Pairing pairing = TablePlanner.planWatch(config, stores, LoadedTable::survey);
    pairing.problems().forEach(problem -> add(Level.ERROR, "%s", problem));
    SharedTargets.warnings(pairing).forEach(warning -> add(Level.WARNING, "%s", warning));
    pairs.addAll(pairing.pairs());
    Function<TablePair, PairDefinition> definitions = stores.describeAll(pairing.twoSided());
    for (TablePair pair : pairs) {
      Side onlyIn = pairing.onlyIn().get(pair);
      if (config.loads(pair)) {
        check(() -> checkLoad(pair));
      } else if (onlyIn == null) {
        check(() -> checkTable(new Comparison(definitions.apply(pair))));
      } else {
        add(
            Level.WARNING,
            "%s is only in the %s, which will be a finding. Create it on the other side, or list"
                + " the tables by name",
            pair.on(onlyIn),
            onlyIn);
      }
    }
    if (!config.safeguards().allowEmptyTables() && !config.source().isBilled()) {
      checkFilters();
    }
  }

  /** A table whose rows are all deleted holds up no other, so it is only a warning. */
  private void checkFilters() {
    EmptyFilters filters = new EmptyFilters(stores);
    filters
        .unmetConditions(
            comparisons.stream().map(table -> table.definition().pair()).toList(), pair -> false)
        .forEach(problem -> add(Level.ERROR, "%s", problem));
    filters.unassignedRows(pairs).forEach(problem -> add(Level.ERROR, "%s", problem));
    for (Comparison table : config.target().isBilled() ? List.<Comparison>of() : comparisons) {
      try {
        filters.requireLiveRows(table);
      } catch (LockstepException allMarked) {
        add(Level.WARNING, "%s", allMarked.getMessage());
      }
    }
  }

  private void checkLoad(TablePair pair) {
    Store dataset =
        stores.target() instanceof TargetWithDataset two ? two.loaded() : stores.target();
    Warehouse warehouse = new Stores(stores.source(), dataset).warehouse();
    boolean exists =
        dataset.tables().stream()
            .anyMatch(entry -> entry.name().name().equals(pair.target().name()));
    Comparison own = LoadedTable.survey(stores.source().describe(pair.source()), pair);
    int columns = LoadedTable.columnsFor(own, pair, warehouse).size();
    stores.source().reader(own.projection(Side.SOURCE)).lookUp(List.of(), (row, version) -> {});
    loaded.add(own.projection(Side.SOURCE));
    String copy = warehouse.fullName(pair.target());
    add(
        Level.OK,
        "%s is loaded into %s by (%s)",
        pair.source(),
        copy,
        String.join(", ", own.keyNames()));
    if (!exists) {
      add(Level.CREATE, "the table %s, with %d columns", copy, columns);
    }
  }

  private void checkTable(Comparison table) {
    comparisons.add(table);
    Optional<Keyspace> keyspace = KeyspaceAdapter.of(stores, table);
    if (keyspace.isPresent()) {
      // One page meets the grants that most keys need.
      keyspace
          .get()
          .scan()
          .next()
          .ifPresent(
              page ->
                  keyspace
                      .get()
                      .compare(
                          new Keyspace.Page(page.side(), page.plain(), List.of(), false),
                          mismatch -> {}));
      add(
          Level.OK,
          "%s is compared with %s, key by key",
          table.table(),
          table.definition().target().name());
      return;
    }
    for (Side side : Side.values()) {
      // Looking up no keys meets every missing grant, and reads nothing.
      Projection rows = table.projection(side);
      stores.reader(side, rows).lookUp(List.of(), (row, version) -> {});
      boolean isTold =
          rows.table().madeBy().query() != null
              || rows.keyNames().stream()
                  .anyMatch(
                      name ->
                          rows.table().hasExpression(name, Derivation.Expression.Form.COMPUTED));
      if (!table.wholeRowKey() && !rows.keyIsIndexed() && !isTold) {
        add(
            Level.WARNING,
            "%s has no index on its key on the %s, so rounds may scan it. Create one on (%s)",
            table.table(),
            side,
            String.join(", ", table.keyNames()));
      }
    }
    ChunkComparer chunks =
        Sweeper.comparer(
            stores, config, table, new RowRateLimiter(config.sweep().maxRowsPerSecond(), 1));
    add(
        Level.OK,
        "%s is compared with %s by %s, with the %s fingerprint",
        table.table(),
        table.definition().target().name(),
        table.wholeRowKey() ? "whole rows" : "(" + String.join(", ", table.keyNames()) + ")",
        EnumSpelling.of(chunks.fingerprint()));
    for (Side side : Side.values()) {
      List<Shard> shards = table.definition().pair().shards(side);
      if (shards.size() > 1) {
        add(
            Level.OK,
            "%s has %d shards on the %s: %s",
            table.table(),
            shards.size(),
            side,
            StringUtils.abbreviate(shards.stream().map(Shard::label).collect(joining(", ")), 400));
      }
    }
    if (table.definition().pair().scope().transforms().ages() != null) {
      add(
          Level.WARNING,
          "%s has limits of age, so no verdict covers the rows beyond them. Take them out before"
              + " you cut over",
          table.table());
    }
    chunks.note().ifPresent(note -> add(Level.NOTE, "%s: %s", table.table(), note));
    table
        .notCompared()
        .forEach(
            column ->
                add(Level.WARNING, "%s cannot be in sync while its %s", table.table(), column));
    table.notes().forEach(note -> add(Level.NOTE, "%s: %s", table.table(), note));
    table
        .lacking()
        .forEach(
            column ->
                add(
                    Level.WARNING,
                    "%s: the target lacks column %s, which will be a finding. Add it, or list it"
                        + " under ignore",
                    table.table(),
                    column.name()));
  }

  private void checkKafka() {
    Config.Kafka kafka = config.kafka();
    if (kafka != null) {
      try (KafkaTopicAdmin broker = new KafkaTopicAdmin(kafka)) {
        boolean exists = broker.hasTopic();
        add(
            exists ? Level.OK : Level.CREATE,
            exists ? "findings go to topic %s in %s" : "compacted topic %s in %s",
            kafka.topic(),
            kafka);
      }
    }
  }

  private void checkState() {
    StateDirectory state = config.state();
    Path existing =
        Stream.iterate(state.root(), Path::getParent)
            .filter(Files::exists)
            .findFirst()
            .orElseThrow();
    if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      add(
          Level.ERROR,
          "cannot keep state in %s, as %s is not a writable folder. Choose another state-dir",
          state.root(),
          existing);
    } else if (LedgerLocator.areShared(config)) {
      add(Level.NOTE, "unless it runs on a cluster, watch keeps checkpoints in %s", state.root());
    } else if (Files.exists(state.ledger())) {
      add(Level.OK, "the state is in %s", state.root());
    } else {
      add(Level.CREATE, "a ledger and checkpoints in %s", state.root());
    }
  }

  private void checkLedger() {
    Optional<Ledger> ledger = LedgerLocator.find(config);
    ledger.ifPresent(
        found -> {
          try (found) {
            ResourceLocation.recorded(found).stream()
                .filter(site -> !site.isIn(config))
                .forEach(
                    site ->
                        add(
                            Level.WARNING,
                            "this watch once had %s as its %s, where its slot may still keep WAL."
                                + " Run lockstep reset, or drop the slot there",
                            site.endpoint(config),
                            site.side()));
          }
        });
    if (LedgerLocator.areShared(config)) {
      add(
          ledger.isPresent() ? Level.OK : Level.CREATE,
          ledger.isPresent() ? "the ledger is in %s" : "a ledger in %s",
          LedgerLocator.place(config));
    }
  }

  private void check(Runnable step) {
    try {
      step.run();
    } catch (LockstepException problem) {
      add(Level.ERROR, "%s", problem.getMessage());
    }
  }

  private void add(Level level, String format, Object... arguments) {
    advice.add(DoctorAdvice.of(level, format, arguments));
  }
}
