package dev.lockstep.watch.draft;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Which schema of the target copies each of the source's, and which schemas a draft leaves out. */
final class SchemaPairing {
  record Pair(String source, String target, boolean guessed) {}

  private final Stores stores;
  private final TableFinder sources;
  private final TableFinder targets;
  private final List<String> leftOut = new ArrayList<>();
  private final List<Pair> pairs;

  SchemaPairing(Stores stores, TableFinder sources, TableFinder targets) {
    this.stores = stores;
    this.sources = sources;
    this.targets = targets;
    List<String> ofSource = schemas(Side.SOURCE);
    if (ofSource.isEmpty()) {
      throw new LockstepException(
          "the source has no table that its account can see. Check the URL and the grants");
    }
    List<String> spare = new ArrayList<>(schemas(Side.TARGET));
    spare.removeAll(ofSource);
    List<String> copies = ofSource.stream().map(schema -> likeliestCopy(schema, spare)).toList();
    this.pairs =
        ofSource.stream()
            .map(
                schema -> {
                  String usual = targets.schemaFor(schema, sources);
                  String copy = copies.get(ofSource.indexOf(schema));
                  // A schema that several could have been copied to says nothing of which was.
                  return copy.equals(usual) || Collections.frequency(copies, copy) > 1
                      ? new Pair(schema, usual, false)
                      : new Pair(schema, copy, true);
                })
            .toList();
    spare.removeAll(pairs.stream().map(Pair::target).toList());
    spare.forEach(
        schema -> leaveOut(Side.TARGET, schema, "none of the source's is paired with it"));
  }

  List<Pair> pairs() {
    return pairs;
  }

  /** A sentence for each. */
  List<String> leftOut() {
    return leftOut;
  }

  private void leaveOut(Side side, String schema, String reason) {
    leftOut.add("The %s's schema %s is left out, as %s.".formatted(side, schema, reason));
  }

  private List<String> schemas(Side side) {
    List<String> schemas = new ArrayList<>();
    stores.on(side).tables().stream()
        .filter(entry -> entry.place() != Store.Place.ELSEWHERE)
        .collect(groupingBy(entry -> entry.name().schema(), TreeMap::new, Collectors.toList()))
        .forEach(
            (schema, entries) -> {
              if (entries.stream().noneMatch(Store.Entry::baseTable)) {
                leaveOut(side, schema, "it has only views or partitions");
              } else if (schema.equals(stores.on(side).defaultSchema())) {
                schemas.add(schema);
              } else if (PipelineColumns.isOwnSchema(schema)) {
                leaveOut(side, schema, "it is a pipeline's own");
              } else if (schema.startsWith("lockstep_") && isLedger(entries)) {
                leaveOut(side, schema, "it holds a ledger");
              } else {
                schemas.add(schema);
              }
            });
    return schemas;
  }

  private static boolean isLedger(List<Store.Entry> entries) {
    Set<String> names = entries.stream().map(entry -> entry.name().name()).collect(toSet());
    return names.containsAll(List.of("watch", "entries"))
        || names.containsAll(List.of("loads", "ranges"));
  }

  /** The usual schema, unless it has none of the tables and a spare one has some. */
  private String likeliestCopy(String schema, List<String> spare) {
    Set<String> names =
        sources.tablesOf(schema).stream()
            .map(table -> table.name().toLowerCase(Locale.ROOT))
            .collect(toSet());
    ToLongFunction<String> shared =
        other ->
            targets.tablesOf(other).stream()
                .filter(table -> names.contains(table.name().toLowerCase(Locale.ROOT)))
                .count();
    String usual = targets.schemaFor(schema, sources);
    return shared.applyAsLong(usual) > 0
        ? usual
        : spare.stream()
            .filter(other -> shared.applyAsLong(other) > 0)
            .max(Comparator.comparingLong(shared))
            .orElse(usual);
  }
}
