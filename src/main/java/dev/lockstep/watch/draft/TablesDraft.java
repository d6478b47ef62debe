package dev.lockstep.watch.draft;

import static java.util.stream.Collectors.joining;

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
import dev.lockstep.plan.SharedTargets;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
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
    SchemaPairing schemas = new SchemaPairing(stores, sources, targets);
    List<TableSpec> specs = new ArrayList<>();
    for (SchemaPairing.Pair schema : schemas.pairs()) {
      String source = wildcard(schema.source());
      String target = wildcard(schema.target());
      specs.add(new TableSpec(source, target, Scope.WHOLE));
      yaml.add(
          INDENT
              + "- "
              + (schema.guessed()
                  ? "{source: %s, target: %s}   # a guess, from the names of their tables"
                      .formatted(YamlLines.text(source), YamlLines.text(target))
                  : YamlLines.text(source)));
    }
    yaml.comment(INDENT, "A view is compared only if it is listed by name.");
    schemas.leftOut().forEach(sentence -> yaml.comment(INDENT, sentence));
    Pairing pairing = TablePlanner.plan(stores, specs, heartbeat);
    List<TablePair> paired = pairing.twoSided();
    if (paired.isEmpty()) {
      throw new LockstepException(
          "no table has a copy of its name in the target, or both URLs are one database. Check the"
              + " URLs and the grants");
    }
    warn(pairing);
    Function<TablePair, PairDefinition> definitions = stores.describeAll(paired);
    for (TablePair pair : paired) {
      try {
        table(pair, definitions.apply(pair));
      } catch (UnavailableException away) {
        throw away;
      } catch (LockstepException unfit) {
        yaml.comment(INDENT, "To be mended: " + unfit.getMessage());
      }
    }
    return paired;
  }

  private void warn(Pairing pairing) {
    pairing.problems().forEach(problem -> yaml.comment(INDENT, "To be mended: " + problem));
    SharedTargets.warnings(pairing)
        .forEach(problem -> yaml.comment(INDENT, "To be mended: " + problem));
    for (TablePair pair : pairing.pairs()) {
      Side onlyIn = pairing.onlyIn().get(pair);
      if (onlyIn != null) {
        yaml.comment(
            INDENT,
            "%s is only in the %s, which is a finding. To leave it out, list the others by name."
                .formatted(pair.on(onlyIn), onlyIn));
      }
    }
  }

  /** A star in a table's own name must not make a pattern of it. */
  private static String exactly(TableName table) {
    return YamlLines.text(
        table.toString().contains("*")
            ? Stream.of(table.schema(), table.name())
                .filter(part -> !part.isEmpty())
                .map(part -> '"' + part.replace("\"", "\"\"") + '"')
                .collect(joining("."))
            : table.toString());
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
    List<String> lost = comparison.lacking().stream().map(Column::name).toList();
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
    added.stream()
        .filter(PipelineColumns::marksDeleted)
        .findFirst()
        .ifPresent(
            mark ->
                yaml.add(
                    INDENT
                        + "- {source: %s, target: %s, soft-delete: %s}"
                            .formatted(
                                exactly(pair.source()),
                                exactly(pair.target()),
                                YamlLines.text(mark))));
  }
}
