package dev.lockstep.compare.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.result.SchemaDifference.Impact;
import dev.lockstep.model.schema.Aspect;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.schema.SchemaObject.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs two sides' objects by their meaning, never by their names, and weighs what is left over.
 */
final class ObjectDiff {
  /** {@link SchemaDiff} compares these with the columns. */
  private static final Set<Aspect> OF_TYPES = Set.of(Aspect.TYPE, Aspect.COLLATION);

  private static final Set<Aspect> WITHIN_ONE_ENGINE =
      Set.of(Aspect.GRANT, Aspect.ROUTINE, Aspect.VIEW);

  private record Known(SchemaObject object, ObjectMeaning meaning, List<Column> columns) {
    Aspect aspect() {
      return meaning.role().aspect();
    }
  }

  private final String table;
  private final boolean oneEngine;
  private final Map<Side, TableObjects> sides;
  private final ObjectMeaning.Names names;
  private final Set<SchemaDifference> differences = new LinkedHashSet<>();

  ObjectDiff(String table, TableObjects source, TableObjects target, ObjectMeaning.Names names) {
    this.table = table;
    this.oneEngine = source.engine().equals(target.engine());
    this.sides = Map.of(Side.SOURCE, source, Side.TARGET, target);
    this.names = names;
  }

  List<SchemaDifference> run() {
    Set<Aspect> skipped = new HashSet<>(OF_TYPES);
    skipped.addAll(oneEngine ? Set.of() : WITHIN_ONE_ENGINE);
    for (Aspect aspect : Aspect.values()) {
      Function<Side, Optional<String>> hidden =
          side ->
              requireNonNull(sides.get(side)).objects().stream()
                  .filter(object -> object.state() == State.HIDDEN && object.aspect() == aspect)
                  .map(SchemaObject::definition)
                  .findFirst();
      if (Stream.of(Side.values()).anyMatch(side -> hidden.apply(side).isPresent())
          && skipped.add(aspect)) {
        // It is an account's privileges that are wanting, so one line stands for all tables.
        differences.add(
            new SchemaDifference(
                "*",
                aspect,
                null,
                hidden.apply(Side.SOURCE).orElse("not compared"),
                hidden.apply(Side.TARGET).orElse("not compared"),
                Impact.CANNOT_TELL));
      }
    }
    List<Known> originals = known(Side.SOURCE, skipped);
    List<Known> copies = known(Side.TARGET, skipped);
    Map<ObjectMeaning, Known> byMeaning = byMeaning(copies);
    Set<ObjectMeaning> wanted = byMeaning(originals).keySet();
    List<Known> spare = new ArrayList<>(copies);
    spare.removeIf(copy -> wanted.contains(copy.meaning()));

    for (Known original : originals) {
      Known same = byMeaning.get(original.meaning());
      Optional<Known> version =
          spare.stream()
              .filter(copy -> copy.meaning().role().equals(original.meaning().role()))
              .findFirst();
      if (same != null) {
        compareStates(original.object(), same.object());
      } else if (version.isPresent()) {

        spare.remove(version.get());
        add(original.object(), version.get().object(), ofChanged(original, version.get()));
      } else {
        add(original.object(), null, ofMissing(original, copies));
      }
    }
    spare.forEach(copy -> add(null, copy.object(), ofExtra(copy, originals)));
    compareFiringOrders(originals, copies);
    return List.copyOf(differences);
  }

  /** Each side lists its triggers in the order in which they fire. */
  private void compareFiringOrders(List<Known> originals, List<Known> copies) {
    BiFunction<List<Known>, List<Known>, Map<List<String>, List<Known>>> byEvent =
        (own, others) ->
            own.stream()
                .filter(
                    each ->
                        each.aspect() == Aspect.TRIGGER
                            && others.stream()
                                .anyMatch(other -> other.meaning().equals(each.meaning())))
                .collect(
                    groupingBy(
                        each -> each.object().traits(), LinkedHashMap::new, Collectors.toList()));
    Function<List<Known>, String> listed =
        triggers -> triggers.stream().map(each -> each.object().name()).collect(joining(", then "));
    Map<List<String>, List<Known>> inTarget = byEvent.apply(copies, originals);
    byEvent
        .apply(originals, copies)
        .forEach(
            (event, order) -> {
              List<Known> other = inTarget.getOrDefault(event, List.of());
              if (!order.stream()
                  .map(Known::meaning)
                  .toList()
                  .equals(other.stream().map(Known::meaning).toList())) {
                differences.add(
                    new SchemaDifference(
                        table,
                        Aspect.TRIGGER,
                        order.get(0).object().name(),
                        listed.apply(order),
                        listed.apply(other),
                        Impact.HARMFUL));
              }
            });
  }

  /**
   * An object of a column that one side lacks is left out, as the column itself is listed or
   * ignored.
   */
  private List<Known> known(Side side, Set<Aspect> skipped) {
    TableObjects own = requireNonNull(sides.get(side));
    Set<ObjectMeaning> triggers = new HashSet<>();
    Function<SchemaObject, ObjectMeaning> meaningOf =
        object -> {
          ObjectMeaning meaning = ObjectMeaning.of(object, side, own, names, oneEngine);
          while (object.aspect() == Aspect.TRIGGER && !triggers.add(meaning)) {
            meaning = meaning.repeated();
          }
          return meaning;
        };
    return own.objects().stream()
        .filter(object -> !skipped.contains(object.aspect()))
        .map(
            object ->
                new Known(
                    object, meaningOf.apply(object), names.columnsOf(object, side, own.quoting())))
        .filter(each -> each.columns().stream().allMatch(column -> names.isShared(side, column)))
        .filter(
            each ->
                !(each.aspect() == Aspect.DEFAULT
                    && each.meaning().expression().equals(List.of("null"))))
        .toList();
  }

  /** Of several with one meaning, a sound one counts. */
  private static Map<ObjectMeaning, Known> byMeaning(List<Known> objects) {
    return objects.stream()
        .collect(
            toMap(
                Known::meaning,
                each -> each,
                (one, other) -> one.object().state() == State.SOUND ? one : other));
  }

  private void compareStates(SchemaObject original, SchemaObject copy) {
    if (original.state() != copy.state()) {
      boolean mended = copy.state() == State.SOUND && original.state() != State.DISABLED;
      add(original, copy, mended ? Impact.HARMLESS : Impact.HARMFUL);
    }
  }

  private Impact ofChanged(Known original, Known copy) {
    ObjectMeaning one = original.meaning();
    ObjectMeaning other = copy.meaning();
    if (original.aspect() == Aspect.GRANT) {
      return other.traits().containsAll(one.traits()) ? Impact.MINOR : Impact.HARMFUL;
    } else if (oneEngine || copy.object().state() != State.SOUND) {
      return Impact.HARMFUL;
    }
    boolean listsAlike =
        original.columns().stream().anyMatch(column -> column.type().array())
            == copy.columns().stream().anyMatch(column -> column.type().array());
    return original.aspect() != Aspect.TRIGGER
            && listsAlike
            && CanonicalSql.differInConstants(one.expression(), other.expression())
        ? Impact.HARMFUL
        : Impact.CANNOT_TELL;
  }

  private Impact ofMissing(Known original, List<Known> copies) {
    State state = original.object().state();
    if (state == State.INVALID || state == State.DISABLED) {
      return Impact.HARMLESS;
    }
    return switch (original.aspect()) {
      case INDEX ->
          copies.stream().anyMatch(copy -> serves(copy, original))
              ? Impact.HARMLESS
              : Impact.HARMFUL;
      case TRIGGER ->
          !oneEngine
                  && copies.stream()
                      .anyMatch(
                          copy ->
                              copy.object().state() == State.SOUND
                                  && copy.meaning().role().equals(original.meaning().role()))
              ? Impact.CANNOT_TELL
              : Impact.HARMFUL;
      case TABLE -> oneEngine ? Impact.MINOR : Impact.HARMLESS;
      // A table with no partitions takes every row.
      case PARTITION ->
          copies.stream().noneMatch(copy -> copy.aspect() == Aspect.PARTITION)
              ? (oneEngine ? Impact.MINOR : Impact.HARMLESS)
              : oneEngine ? Impact.HARMFUL : Impact.CANNOT_TELL;
      default -> Impact.HARMFUL;
    };
  }

  /** Whether another index begins with the columns of a plain one. */
  private boolean serves(Known copy, Known index) {
    List<String> columns =
        copy.object().columns().stream().map(name -> names.inTarget(Side.TARGET, name)).toList();
    return (copy.aspect() == Aspect.INDEX || copy.aspect() == Aspect.UNIQUE)
        && Stream.of(copy, index)
            .allMatch(
                each ->
                    each.object().state() == State.SOUND
                        && each.meaning().traits().isEmpty()
                        && each.meaning().expression().isEmpty())
        && Collections.indexOfSubList(columns, index.meaning().parts()) == 0;
  }

  private Impact ofExtra(Known copy, List<Known> originals) {
    if (copy.object().state() == State.DISABLED) {
      return Impact.HARMLESS;
    }
    return switch (copy.aspect()) {
      case INDEX, ROUTINE, VIEW -> Impact.HARMLESS;
      case DEFAULT, SEQUENCE, GRANT -> Impact.MINOR;
      case PARTITION ->
          oneEngine
                  && originals.stream().anyMatch(original -> original.aspect() == Aspect.PARTITION)
              ? Impact.HARMLESS
              : Impact.CANNOT_TELL;
      case UNIQUE ->
          originals.stream().anyMatch(original -> implies(original, copy))
              ? Impact.HARMLESS
              : Impact.HARMFUL;
      case CHECK -> !oneEngine && standsForAType(copy) ? Impact.CANNOT_TELL : Impact.HARMFUL;
      case TRIGGER ->
          !oneEngine
                  && originals.stream()
                      .anyMatch(original -> original.meaning().role().equals(copy.meaning().role()))
              ? Impact.CANNOT_TELL
              : Impact.HARMFUL;
      default -> Impact.HARMFUL;
    };
  }

  /** Rows that are unique by some columns are unique by more. */
  private static boolean implies(Known original, Known copy) {
    return original.aspect() == Aspect.UNIQUE
        && Stream.of(original, copy)
            .allMatch(
                each -> each.meaning().traits().isEmpty() && each.meaning().expression().isEmpty())
        && copy.meaning().parts().containsAll(original.meaning().parts());
  }

  /** A check is the usual stand-in for an enum, a boolean or an unsigned number. */
  private boolean standsForAType(Known check) {
    TableObjects source = requireNonNull(sides.get(Side.SOURCE));
    return requireNonNull(names.definition()).source().columns().stream()
        .filter(
            column ->
                check
                    .meaning()
                    .role()
                    .columns()
                    .equals(Set.of(names.inTarget(Side.SOURCE, column.name()))))
        .anyMatch(
            column ->
                column.kind() == Kind.BOOLEAN
                    || TypeWidening.isUnsigned(column.type())
                    || source.ofColumn(Aspect.TYPE, column.name()).isPresent());
  }

  private void add(@Nullable SchemaObject original, @Nullable SchemaObject copy, Impact impact) {
    SchemaObject named = original == null ? requireNonNull(copy) : original;
    boolean lookAlike = original != null && copy != null && original.shown().equals(copy.shown());
    Function<SchemaObject, String> shown =
        object -> object.shown() + (lookAlike ? " " + object.traits() : "");
    differences.add(
        new SchemaDifference(
            table,
            named.aspect(),
            named.name().isEmpty() ? null : named.name(),
            original == null ? null : shown.apply(original),
            copy == null ? null : shown.apply(copy),
            impact));
  }
}
