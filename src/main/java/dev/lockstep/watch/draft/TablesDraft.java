package dev.lockstep.watch.draft;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code tables} of a drafted config: a wildcard for each schema, and an entry for each table
 * that needs one.
 */
final class TablesDraft {
  private static final String INDENT = "  ";

  private final Stores stores;
  private final YamlLines yaml;
  private final TableFinder sources;
  private final TableFinder targets;
  private final Set<String> pipelines = new TreeSet<>();
  private final @Nullable String heartbeat;

  TablesDraft(Stores stores, YamlLines yaml) {
    this.stores = stores;
    this.yaml = yaml;
    this.sources = new TableFinder(Side.SOURCE, stores.source());
    this.targets = new TableFinder(Side.TARGET, stores.target());
    this.heartbeat =
        sources
            .lookFor("lockstep_heartbeat")
            .filter(table -> targets.copyOf(table, sources).isPresent())
            .map(TableName::toString)
            .orElse(null);
  }

  /** Those whose columns it has met. */
  Set<String> pipelines() {
    return pipelines;
  }

  @Nullable String heartbeat() {
    return heartbeat;
  }

  /** Returns the pairs that have both their tables. */
  List<TablePair> write() {
    yaml.add("");
    yaml.add("tables:");
    List<TablePair> paired = new ArrayList<>();
    List<String> schemas = schemas(Side.SOURCE);
    if (schemas.isEmpty()) {
      throw new LockstepException(
          "the source has no table that its account can see. Check the URL and the grants");
    }
    for (String schema : schemas) {
      String usual = targets.schemaFor(schema, sources);
      String copy = copyOf(schema, usual, schemas);
      String source = wildcard(schema);
      Pairing pairing =
          TablePlanner.plan(
              stores, List.of(new TableSpec(source, wildcard(copy), Scope.WHOLE)), heartbeat);
      yaml.add(
          INDENT
              + "- "
              + (copy.equals(usual)
                  ? YamlLines.text(source)
                  : "{source: %s, target: %s}"
                      .formatted(YamlLines.text(source), YamlLines.text(wildcard(copy)))));
      pairing.problems().forEach(problem -> yaml.comment(INDENT, "To be mended: " + problem));
      pairing.pairs().stream()
          .filter(pairing.onlyIn()::containsKey)
          .forEach(
              pair -> {
                Side side = requireNonNull(pairing.onlyIn().get(pair));
                yaml.comment(
                    INDENT,
                    "%s is only in the %s, which is a finding. To leave it out, list the others by name."
                        .formatted(pair.on(side), side));
              });
      Function<TablePair, PairDefinition> definitions = stores.describeAll(pairing.twoSided());
      for (TablePair pair : pairing.twoSided()) {
        try {
          table(pair, definitions.apply(pair));
        } catch (UnavailableException away) {
          throw away;
        } catch (LockstepException unfit) {
          yaml.comment(INDENT, "To be mended: " + unfit.getMessage());
        }
      }
      paired.addAll(pairing.twoSided());
    }
    if (paired.isEmpty()) {
      throw new LockstepException(
          "no table has a copy of its name in the target, or both URLs are one database. Check the"
              + " URLs and the grants");
    }
    return paired;
  }

  private List<String> schemas(Side side) {
    return stores.on(side).tables().stream()
        .filter(entry -> entry.baseTable() && entry.place() != Store.Place.ELSEWHERE)
        .map(entry -> entry.name().schema())
        .filter(
            schema ->
                !PipelineColumns.isOwnSchema(schema)
                    || schema.equals(stores.on(side).defaultSchema()))
        .distinct()
        .sorted()
        .toList();
  }

  /** The usual schema, unless it has none of the tables and one that the source lacks has some. */
  private String copyOf(String schema, String usual, List<String> ofSource) {
    Set<String> names =
        sources.tablesOf(schema).stream()
            .map(table -> table.name().toLowerCase(Locale.ROOT))
            .collect(toSet());
    ToLongFunction<String> shared =
        other ->
            targets.tablesOf(other).stream()
                .filter(table -> names.contains(table.name().toLowerCase(Locale.ROOT)))
                .count();
    return shared.applyAsLong(usual) > 0
        ? usual
        : schemas(Side.TARGET).stream()
            .filter(other -> !ofSource.contains(other) && shared.applyAsLong(other) > 0)
            .max(Comparator.comparingLong(shared))
            .orElse(usual);
  }

  private static String wildcard(String schema) {
    return new TableName(schema, "*").toString();
  }

  private void table(TablePair pair, PairDefinition definition) {
    Comparison comparison = new Comparison(definition);
    yaml.comment(
        INDENT,
        "%s -> %s, %s"
            .formatted(
                pair.source(),
                pair.target(),
                comparison.wholeRowKey()
                    ? "by whole rows, as it has no key. If some columns identify a row, give them"
                        + " as key."
                    : "by (" + String.join(", ", comparison.keyNames()) + ")"));
    comparison
        .notCompared()
        .forEach(column -> yaml.comment(INDENT, "  It cannot be in sync while its " + column));
    Map<Boolean, List<String>> lacking =
        comparison.lacking().stream()
            .map(Column::name)
            .collect(Collectors.partitioningBy(name -> PipelineColumns.owner(name).isPresent()));
    List<String> lost = requireNonNull(lacking.get(false));
    if (!lost.isEmpty()) {
      yaml.comment(
          INDENT,
          "  The target lacks "
              + String.join(", ", lost)
              + ", which is a finding. If that is meant, use ignore or rename.");
    }
    List<String> added =
        definition.target().columns().stream()
            .map(Column::name)
            .filter(
                name ->
                    PipelineColumns.owner(name).isPresent()
                        && definition.source().column(name).isEmpty())
            .toList();
    added.forEach(name -> PipelineColumns.owner(name).ifPresent(pipelines::add));
    if (!added.isEmpty()) {
      yaml.comment(
          INDENT,
          "  The pipeline has added " + String.join(", ", added) + ", which are not compared.");
    }
    List<String> versions = added.stream().filter(PipelineColumns::ordersVersions).toList();
    if (!versions.isEmpty() && !comparison.projection(Side.TARGET).keyIsUnique()) {
      yaml.comment(
          INDENT,
          "  If the target keeps every version of a row, give it latest-by: "
              + YamlLines.list(versions));
    }
    List<String> options = new ArrayList<>();
    added.stream()
        .filter(PipelineColumns::marksDeleted)
        .findFirst()
        .ifPresent(mark -> options.add("soft-delete: " + YamlLines.text(mark)));
    List<String> upstream = requireNonNull(lacking.get(true));
    if (!upstream.isEmpty()) {
      options.add("ignore: " + YamlLines.list(upstream));
    }
    if (!options.isEmpty()) {
      yaml.add(
          INDENT
              + "- {source: %s, target: %s, %s}"
                  .formatted(
                      YamlLines.text(pair.source().toString()),
                      YamlLines.text(pair.target().toString()),
                      String.join(", ", options)));
    }
  }
}
