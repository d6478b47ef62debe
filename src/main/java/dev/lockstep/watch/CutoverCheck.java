package dev.lockstep.watch;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.config.Config;
import dev.lockstep.diff.schema.SchemaRun;
import dev.lockstep.diff.schema.SequenceCheck;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.result.SequenceState;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsSchemaObjects;
import dev.lockstep.spi.TableFinder;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Asks whether the target is fit to take the writes: by its rows, its sequences and its schema. */
public final class CutoverCheck {
  /** How long a comparison of the schemas that decides nothing may add to the freeze. */
  private static final long SCHEMA_PATIENCE_MILLIS = 2000;

  /**
   * The schemas of more tables could not be compared in that time, and the attempt would slow all
   * else.
   */
  private static final int MAX_GLANCED_AT = 500;

  private static final Checklist.Part<SchemaDifference> NO_TIME =
      Checklist.Part.failed("there was no time to compare it. Run lockstep schema");

  /** What is asked of the schemas. */
  public enum SchemaUse {
    COUNTED,
    REPORTED,
    GLANCED_AT
  }

  private CutoverCheck() {}

  /**
   * The schemas are compared while the watch is awaited, since the application is frozen meanwhile.
   */
  public static Checklist run(
      Config config, Duration timeout, SchemaUse use, Consumer<String> notes)
      throws InterruptedException {
    Instant at = Instant.now();
    try (WatchClient watch = new WatchClient(config);
        Stores stores = Stores.open(config.source(), config.target(), 3)) {
      Map<Side, String> positions = new EnumMap<>(Side.class);
      notePosition(stores, Side.SOURCE, positions);
      CompletableFuture<Checklist.Part<SchemaDifference>> schema =
          CompletableFuture.supplyAsync(() -> attempt(() -> schema(config, stores, use)));
      CompletableFuture<Checklist.Part<String>> unwatched =
          CompletableFuture.supplyAsync(() -> attempt(() -> unwatched(config, stores)));
      WatchStatus rows = watch.cutover(timeout, WatchClient.AFTER_DRIFT, notes);
      notePosition(stores, Side.TARGET, positions);
      Checklist.Part<SequenceState> sequences = sequences(config, stores);
      CompletableFuture<Checklist.Part<SchemaDifference>> awaited =
          use != SchemaUse.GLANCED_AT
              ? schema
              : schema.completeOnTimeout(NO_TIME, SCHEMA_PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
      return new Checklist(
          rows,
          sequences,
          awaited.join(),
          use == SchemaUse.COUNTED,
          unwatched.join(),
          positions,
          at);
    }
  }

  private static Checklist.Part<SchemaDifference> schema(
      Config config, Stores stores, SchemaUse use) {
    if (!config.hasOtherTarget() || config.source().isRedis()) {
      return new Checklist.Part<>(
          List.of(),
          List.of(),
          List.of("it is not compared for Redis, or for a copy that Lockstep loads"));
    }
    Pairing pairing = pairing(config, stores);
    return use == SchemaUse.GLANCED_AT && pairing.pairs().size() > MAX_GLANCED_AT
        ? NO_TIME
        : SchemaRun.compare(stores, pairing, config.safeguards().acceptedDifferences());
  }

  public static Checklist.Part<SequenceState> sequences(Config config, Stores stores) {
    return SequenceCheck.of(stores, () -> pairing(config, stores).twoSided());
  }

  private static Pairing pairing(Config config, Stores stores) {
    return Pairing.of(stores, config.tables(), config.heartbeat());
  }

  private static void notePosition(Stores stores, Side side, Map<Side, String> positions) {
    try {
      for (Store server : stores.servers(side)) {
        if (server instanceof SupportsSchemaObjects store) {
          store
              .printedPosition()
              .ifPresent(
                  position ->
                      positions.merge(side, position, (before, next) -> before + ", " + next));
        }
      }
    } catch (LockstepException away) {
      // The other parts of the checklist say so.
    }
  }

  /** The source's tables in the database of its URL, and in any other that has a watched table. */
  private static Checklist.Part<String> unwatched(Config config, Stores stores) {
    Set<TableName> watched =
        TablePlanner.pairWatch(config, stores).pairs().stream()
            .flatMap(
                pair ->
                    Stream.concat(
                        Stream.of(pair.source()),
                        pair.shards(Side.SOURCE).stream().map(Shard::table)))
            .collect(toCollection(HashSet::new));
    Set<String> schemas = watched.stream().map(TableName::schema).collect(toSet());
    Stream.ofNullable(config.heartbeat())
        .flatMap(table -> new TableFinder(Side.SOURCE, stores.source()).lookFor(table).stream())
        .forEach(watched::add);
    return new Checklist.Part<>(
        stores.source().tables().stream()
            .filter(
                entry ->
                    entry.baseTable()
                        && entry.place() != Store.Place.VACANT
                        && !watched.contains(entry.name()))
            .filter(
                entry ->
                    entry.place() != Store.Place.ELSEWHERE
                        || schemas.contains(entry.name().schema()))
            .map(entry -> entry.name().toString())
            .toList(),
        List.of(),
        List.of());
  }

  private static <T> Checklist.Part<T> attempt(Supplier<Checklist.Part<T>> check) {
    try {
      return check.get();
    } catch (LockstepException failure) {
      return Checklist.Part.failed(failure.getMessage());
    }
  }
}
