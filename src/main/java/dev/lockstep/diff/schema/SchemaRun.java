package dev.lockstep.diff.schema;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.lockstep.compare.schema.SchemaDiff;
import dev.lockstep.compare.schema.TableObjects;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.result.SchemaDifference.Impact;
import dev.lockstep.model.schema.Aspect;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.Pairing;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsSchemaObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** One comparison of the tables' definitions. It reads no rows. */
public final class SchemaRun {
  private final Stores stores;
  private final Pairing pairing;
  private final List<SchemaDifference> differences = new ArrayList<>();
  private final List<String> problems;
  private final List<String> notes = new ArrayList<>();

  private SchemaRun(Stores stores, Pairing pairing) {
    this.stores = stores;
    this.pairing = pairing;
    this.problems = new ArrayList<>(pairing.problems());
  }

  /**
   * The worst come first. {@code accepted} are the names of differences, in which * stands for any
   * text.
   */
  public static Checklist.Part<SchemaDifference> compare(
      Stores stores, Pairing pairing, List<String> accepted) {
    SchemaRun run = new SchemaRun(stores, pairing);
    pairing.pairs().forEach(pair -> run.attempt(() -> run.compareTables(pair)));
    Stores first = stores.between(0, 0);
    if (first.source() instanceof SupportsSchemaObjects source
        && first.target() instanceof SupportsSchemaObjects target) {
      pairing.pairs().stream()
          .filter(TablePair::byWildcard)
          .collect(
              toMap(
                  pair -> pair.source().schema(),
                  pair -> pair.target().schema(),
                  (one, same) -> one,
                  TreeMap::new))
          .forEach(
              (from, to) ->
                  run.attempt(
                      () ->
                          SchemaDiff.ofSchemas(
                              objects(source, from, source.objectsIn(from)),
                              objects(target, to, target.objectsIn(to)))));
      if (!source.engine().equals(target.engine())) {
        run.notes.add("grants, routines and views are compared only within one engine");
      }
    } else {
      run.notes.add(
          "only columns and keys are compared, unless both sides are PostgreSQL, MySQL or MariaDB");
    }
    accepted.forEach(run::accept);
    return new Checklist.Part<>(
        run.differences.stream().distinct().sorted(SchemaDifference.WORST_FIRST).toList(),
        run.problems,
        run.notes);
  }

  private void attempt(Supplier<List<SchemaDifference>> step) {
    try {
      differences.addAll(step.get());
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException failure) {
      problems.add(failure.getMessage());
    }
  }

  private List<SchemaDifference> compareTables(TablePair pair) {
    Side onlyIn = pairing.onlyIn().get(pair);
    if (onlyIn != null) {
      String name = pair.on(onlyIn).toString();
      return List.of(
          onlyIn == Side.SOURCE
              ? new SchemaDifference(name, Aspect.TABLE, null, name, null, Impact.HARMFUL)
              : new SchemaDifference(name, Aspect.TABLE, null, null, name, Impact.MINOR));
    }
    if (pair.scope().transforms().hasQuery()) {
      notes.add(pair.id() + " is compared through a query, which has no definition");
      return List.of();
    }
    PairDefinition whole = stores.describe(pair);
    // A column that is meant to differ is left out, with those that make it.
    List<String> transformed =
        Stream.of(Side.values())
            .flatMap(side -> whole.on(side).madeBy().expressions().entrySet().stream())
            .flatMap(
                column ->
                    Stream.concat(
                        Stream.of(column.getKey()),
                        column.getValue().inputs().stream()
                            .filter(
                                input ->
                                    Stream.of(Side.values())
                                        .anyMatch(side -> whole.on(side).column(input).isEmpty()))))
            .toList();
    List<SchemaDifference> found = new ArrayList<>();
    for (TablePair.Leg leg : pair.legs()) {
      Stores two = stores.between(leg.sourceServer(), leg.targetServer());
      TablePair stored = leg.pair().with(pair.scope().ignoring(transformed));
      found.addAll(
          compareTables(
              two,
              pair.isPlain()
                  ? whole
                  : new PairDefinition(
                      stored,
                      two.source().describe(stored.source()),
                      two.target().describe(stored.target()))));
    }
    return found;
  }

  private List<SchemaDifference> compareTables(Stores two, PairDefinition definition) {
    TablePair pair = definition.pair();
    if (two.source() instanceof SupportsSchemaObjects source
        && two.target() instanceof SupportsSchemaObjects target) {
      List<SchemaObject> originals = source.objectsOf(pair.source());
      List<SchemaObject> copies = target.objectsOf(pair.target());
      // A view stands for a table whose objects are not known.
      if ((definition.source().stored() || !originals.isEmpty())
          && (definition.target().stored() || !copies.isEmpty())) {
        return SchemaDiff.of(
            definition,
            objects(source, pair.source().schema(), originals),
            objects(target, pair.target().schema(), copies),
            parent -> inTarget(parent, pair));
      }
    }
    return SchemaDiff.of(definition);
  }

  private static TableObjects objects(
      SupportsSchemaObjects store, String schema, List<SchemaObject> objects) {
    return new TableObjects(store.engine(), store.quoting(), schema, objects);
  }

  /** A parent that is not compared is taken to have moved with its child. */
  private SchemaObject.Parent inTarget(SchemaObject.Parent parent, TablePair child) {
    TableName table = parent.table();
    return pairing.pairs().stream()
        .filter(pair -> pair.source().equals(table))
        .findFirst()
        .map(
            pair ->
                new SchemaObject.Parent(
                    pair.target(),
                    parent.columns().stream()
                        .map(column -> pair.scope().renames().getOrDefault(column, column))
                        .toList()))
        .orElse(
            table.schema().equals(child.source().schema())
                ? new SchemaObject.Parent(
                    new TableName(child.target().schema(), table.name()), parent.columns())
                : parent);
  }

  private void accept(String written) {
    Predicate<String> names =
        Pattern.compile(
                Stream.of(
                        StringUtils.normalizeSpace(written).replaceFirst(":$", "").split("\\*", -1))
                    .map(Pattern::quote)
                    .collect(joining(".*")),
                Pattern.DOTALL | Pattern.CASE_INSENSITIVE)
            .asMatchPredicate();
    Predicate<SchemaDifference> named =
        difference -> names.test(StringUtils.normalizeSpace(difference.name()));
    if (differences.stream().noneMatch(named)) {
      notes.add("accept names no difference: " + written);
    }
    differences.replaceAll(
        difference -> named.test(difference) ? difference.accepted() : difference);
  }
}
