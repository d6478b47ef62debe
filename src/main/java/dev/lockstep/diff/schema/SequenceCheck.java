package dev.lockstep.diff.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.SequenceState;
import dev.lockstep.model.schema.Sequence;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsSchemaObjects;
import dev.lockstep.spi.shard.ServerGroup;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the target's sequences that are behind: those that are yet to give a value which a row has,
 * or which the source has handed out.
 */
public final class SequenceCheck {

  /** {@code passed} is the furthest value that it must get past, even if it is past it already. */
  private record Checked(Sequence sequence, SequenceState state, @Nullable BigInteger passed) {}

  /** The statements that move one sequence on. */
  public record Advance(String sequence, BigInteger from, BigInteger to, List<String> statements) {}

  private final SupportsSchemaObjects target;
  private final Map<TableName, List<TablePair.Leg>> watched;

  /** Comes before each name, where the target has several servers. */
  private final String prefix;

  private final Map<List<Object>, List<Sequence>> originals = new HashMap<>();
  private final List<Checked> checked = new ArrayList<>();

  /** One for each of the target's servers. It reads both sides. */
  public static List<SequenceCheck> ofEachServer(Stores stores, List<TablePair> pairs) {
    List<TablePair.Leg> legs =
        pairs.stream()
            .filter(pair -> pair.scope().transforms().target().query() == null)
            .flatMap(pair -> pair.legs().stream())
            .toList();
    return IntStream.range(0, stores.servers(Side.TARGET).size())
        .mapToObj(
            server ->
                new SequenceCheck(
                    stores,
                    server,
                    legs.stream().filter(leg -> leg.targetServer() == server).toList()))
        .toList();
  }

  private SequenceCheck(Stores stores, int server, List<TablePair.Leg> legs) {
    this.prefix =
        stores.target() instanceof ServerGroup group ? group.names().get(server) + ":" : "";
    if (!(stores.servers(Side.TARGET).get(server) instanceof SupportsSchemaObjects able)) {
      throw new LockstepException(
          "sequences are read only in a target that is PostgreSQL, MySQL or MariaDB");
    }
    this.target = able;
    // The source is read first, so that what it hands out meanwhile is not held against a replica.
    legs.stream()
        .collect(groupingBy(TablePair.Leg::sourceServer))
        .forEach(
            (origin, own) -> {
              if (stores.servers(Side.SOURCE).get(origin) instanceof SupportsSchemaObjects source) {
                for (Sequence sequence :
                    source.sequences(
                        own.stream().map(leg -> leg.pair().source()).distinct().toList())) {
                  sequence
                      .feeds()
                      .forEach(
                          feed ->
                              originals
                                  .computeIfAbsent(
                                      List.of(
                                          origin,
                                          feed.table(),
                                          feed.column().toLowerCase(Locale.ROOT)),
                                      unused -> new ArrayList<>())
                                  .add(sequence));
                }
              }
            });
    this.watched = legs.stream().collect(groupingBy(leg -> leg.pair().target()));
    target.sequences(legs.stream().map(leg -> leg.pair().target()).distinct().toList()).stream()
        .map(this::check)
        .forEach(checked::add);
  }

  /** The states of the sequences, with no failure thrown. */
  public static Checklist.Part<SequenceState> of(Stores stores, Supplier<List<TablePair>> pairs) {
    try {
      return stores.servers(Side.TARGET).get(0) instanceof SupportsSchemaObjects
          ? new Checklist.Part<>(states(ofEachServer(stores, pairs.get())), List.of(), List.of())
          : new Checklist.Part<>(
              List.of(),
              List.of(),
              List.of("they are read only in a target that is PostgreSQL, MySQL or MariaDB"));
    } catch (LockstepException failure) {
      return Checklist.Part.failed(failure.getMessage());
    }
  }

  public static List<SequenceState> states(List<SequenceCheck> checks) {
    return checks.stream().flatMap(check -> check.checked.stream()).map(Checked::state).toList();
  }

  /** What puts each sequence so many values ahead of all that is taken, or as far as it goes. */
  public List<Advance> advances(long headroom) {
    List<Advance> advances = new ArrayList<>();
    for (Checked each : checked) {
      Sequence.Counter counter = each.sequence().counter();
      if (counter != null && each.passed() != null) {
        BigInteger least = counter.firstAfter(each.passed());
        BigInteger roomy =
            counter.firstAfter(
                each.passed().add(counter.step().multiply(BigInteger.valueOf(headroom))));
        BigInteger next = counter.isAfter(roomy, counter.end()) ? least : roomy;
        if (counter.isAfter(next, counter.next()) && !counter.isAfter(next, counter.end())) {
          advances.add(
              new Advance(
                  each.state().sequence(),
                  counter.next(),
                  next,
                  target.advance(each.sequence(), next)));
        }
      }
    }
    return advances;
  }

  public void apply(Advance advance) {
    try {
      target.writeOperations().apply(advance.statements());
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException refused) {
      throw new LockstepException(
          "%s could not be moved on: %s. That takes UPDATE on a sequence, and ownership if it has a cache; in MySQL, ALTER on the table"
              .formatted(advance.sequence(), ExceptionUtils.getRootCause(refused).getMessage()),
          refused);
    }
  }

  private Checked check(Sequence sequence) {
    List<Sequence> sources =
        sequence.feeds().stream().flatMap(feed -> originalsOf(feed).stream()).distinct().toList();
    Sequence.Counter counter = sequence.counter();
    Optional<Sequence> unread =
        sources.stream().filter(source -> source.counter() == null).findFirst();
    if (counter == null || unread.isPresent()) {
      return unreadable(
          sequence,
          counter == null
              ? "the account may not read it. Grant SELECT on it"
              : "the account may not read the source's "
                  + unread.orElseThrow().name()
                  + ". Grant SELECT on it");
    }
    Comparator<BigInteger> onwards =
        counter.step().signum() > 0 ? Comparator.naturalOrder() : Comparator.reverseOrder();
    BigInteger handedOut =
        sources.stream()
            .flatMap(source -> lastShared(requireNonNull(source.counter()), counter).stream())
            .max(onwards)
            .orElse(null);
    try {
      BigInteger inRow =
          sequence.feeds().stream()
              .filter(feed -> isWorthReading(feed, counter))
              .flatMap(feed -> target.lastCollision(feed, counter).stream())
              .max(onwards)
              .orElse(null);
      BigInteger passed =
          Stream.concat(Stream.ofNullable(handedOut), Stream.ofNullable(inRow))
              .max(onwards)
              .orElse(null);
      String problem =
          passed != null && !counter.isAfter(counter.next(), passed)
              ? "its next value is %s, but %s %s"
                  .formatted(
                      counter.next(),
                      passed.equals(handedOut) ? "the source has handed out" : "a row has",
                      passed)
              : counter.isAfter(counter.next(), counter.end()) && !counter.cycles()
                  ? "it has no value left after " + counter.end()
                  : null;
      if (passed != null
          && problem != null
          && counter.isAfter(counter.firstAfter(passed), counter.end())) {
        problem += ", and it ends at " + counter.end() + ". Widen it";
      }
      return new Checked(
          sequence,
          state(
              sequence,
              problem == null ? SequenceState.Standing.AHEAD : SequenceState.Standing.BEHIND,
              counter.next(),
              passed,
              problem),
          passed);
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException denied) {
      return unreadable(sequence, denied.getMessage());
    }
  }

  /**
   * The source's sequences for the column of which this one is the copy. What SQL makes of their
   * values is not known.
   */
  private List<Sequence> originalsOf(Sequence.Feed feed) {
    return watched.getOrDefault(feed.table(), List.of()).stream()
        .filter(leg -> !isTransformed(leg.pair().scope().transforms(), feed.column()))
        .flatMap(
            leg -> {
              String name =
                  leg.pair().scope().renames().entrySet().stream()
                      .filter(rename -> rename.getValue().equalsIgnoreCase(feed.column()))
                      .map(Map.Entry::getKey)
                      .findFirst()
                      .orElse(feed.column());
              return originals
                  .getOrDefault(
                      List.of(
                          leg.sourceServer(), leg.pair().source(), name.toLowerCase(Locale.ROOT)),
                      List.of())
                  .stream();
            })
        .toList();
  }

  private static boolean isTransformed(Transforms transforms, String column) {
    return transforms.hasQuery()
        || Stream.of(Side.values())
            .flatMap(side -> transforms.on(side).expect().keySet().stream())
            .anyMatch(column::equalsIgnoreCase);
  }

  /**
   * A sequence that cycles is meant to come upon its old values, and the source's can vouch in
   * place of a scan.
   */
  private boolean isWorthReading(Sequence.Feed feed, Sequence.Counter counter) {
    return feed.direct() && !counter.cycles() && (!feed.needsScan() || originalsOf(feed).isEmpty());
  }

  /**
   * The furthest of the source's values that the copy could ever give. There is none if the two are
   * kept apart, as by odd and even numbers or by ranges.
   */
  private static Optional<BigInteger> lastShared(Sequence.Counter source, Sequence.Counter copy) {
    BigInteger last = source.last();
    if (last == null
        || last.subtract(copy.next()).mod(source.step().gcd(copy.step())).signum() != 0) {
      return Optional.empty();
    }
    boolean sameWay = source.step().signum() == copy.step().signum();
    BigInteger nearest = sameWay ? source.first() : last;
    return copy.isAfter(nearest, copy.end())
        ? Optional.empty()
        : Optional.of(sameWay ? last : source.first());
  }

  private Checked unreadable(Sequence sequence, String why) {
    return new Checked(
        sequence, state(sequence, SequenceState.Standing.UNREADABLE, null, null, why), null);
  }

  private SequenceState state(
      Sequence sequence,
      SequenceState.Standing standing,
      @Nullable BigInteger next,
      @Nullable BigInteger taken,
      @Nullable String problem) {
    return new SequenceState(
        prefix + sequence.name(),
        sequence.feeds().stream()
            .filter(feed -> watched.containsKey(feed.table()))
            .map(feed -> feed.table() + "." + feed.column())
            .distinct()
            .toList(),
        standing,
        next,
        taken,
        problem);
  }
}
