package dev.lockstep.compare.schema;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.ColumnMatching;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.result.SchemaDifference.Impact;
import dev.lockstep.model.schema.Aspect;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.schema.SqlToken;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares two tables' definitions by what they can hold and how they behave, not by their
 * spelling.
 */
public final class SchemaDiff {
  private static final Set<String> UNICODE = Set.of("utf8mb4", "utf8", "utf16", "utf32");

  private final PairDefinition definition;
  private final TableObjects source;
  private final TableObjects target;
  private final List<SchemaDifference> differences = new ArrayList<>();

  private SchemaDiff(PairDefinition definition, TableObjects source, TableObjects target) {
    this.definition = definition;
    this.source = source;
    this.target = target;
  }

  /** For engines that tell only of columns and keys. */
  public static List<SchemaDifference> of(PairDefinition definition) {
    TableObjects none = new TableObjects("", SqlToken.Quoting.STANDARD, "", List.of());
    SchemaDiff diff = new SchemaDiff(definition, none, none);
    diff.compareKeys(diff.compareColumns());
    return diff.differences;
  }

  /** {@code inTarget} gives the target's names for what a source's foreign key refers to. */
  public static List<SchemaDifference> of(
      PairDefinition definition,
      TableObjects source,
      TableObjects target,
      UnaryOperator<SchemaObject.Parent> inTarget) {
    SchemaDiff diff = new SchemaDiff(definition, source, target);
    Map<String, String> names = diff.compareColumns();
    diff.differences.addAll(
        new ObjectDiff(
                definition.pair().id(),
                source,
                target,
                new ObjectMeaning.Names(definition, names, inTarget))
            .run());
    return diff.differences;
  }

  /** Compares the objects that belong to no table. */
  public static List<SchemaDifference> ofSchemas(TableObjects source, TableObjects target) {
    return new ObjectDiff(
            source.schema(),
            source,
            target,
            new ObjectMeaning.Names(null, Map.of(), parent -> parent))
        .run();
  }

  /** Returns the target's name for each column that both sides have. */
  private Map<String, String> compareColumns() {
    ColumnMatching matching = new ColumnMatching(definition);
    Map<String, String> targetNames = new HashMap<>();
    definition
        .source()
        .columns()
        .forEach(
            ignored ->
                definition
                    .target()
                    .column(ignored.name())
                    .ifPresent(same -> targetNames.put(ignored.name(), same.name())));
    for (ColumnMatching.Match match : matching.matches()) {
      Column original = match.source();
      Column copy = match.target();
      if (copy == null) {
        targetNames.remove(original.name());
        add(Aspect.COLUMN, original.name(), original.declared(), null, Impact.HARMFUL);
        continue;
      }
      targetNames.put(original.name(), copy.name());
      compareTypes(original, copy);
      compareCollations(original, copy);
      if (original.nullable() != copy.nullable() && bothStored()) {
        add(
            Aspect.NULLABILITY,
            original.name(),
            nullability(original),
            nullability(copy),
            Impact.HARMFUL);
      }
    }
    for (Column extra : matching.surplus()) {
      boolean filled =
          extra.nullable()
              || Stream.of(Aspect.DEFAULT, Aspect.SEQUENCE, Aspect.GENERATED)
                  .anyMatch(aspect -> target.ofColumn(aspect, extra.name()).isPresent());
      add(
          Aspect.COLUMN,
          extra.name(),
          null,
          extra.declared(),
          filled ? Impact.MINOR : Impact.HARMFUL);
    }
    return targetNames;
  }

  private void compareTypes(Column original, Column copy) {
    SchemaObject labels = source.ofColumn(Aspect.TYPE, original.name()).orElse(null);
    SchemaObject copied = target.ofColumn(Aspect.TYPE, copy.name()).orElse(null);
    if (labels != null && copied != null) {
      if (!labels.traits().equals(copied.traits())) {
        add(
            Aspect.TYPE,
            original.name(),
            labels.definition(),
            copied.definition(),
            !copied.traits().containsAll(labels.traits())
                ? Impact.HARMFUL
                : copied.traits().stream()
                        .filter(labels.traits()::contains)
                        .toList()
                        .equals(labels.traits())
                    ? Impact.HARMLESS
                    : Impact.MINOR);
      }
    } else if (copied != null || !TypeWidening.alike(original.type(), copy.type())) {
      boolean wider =
          copied == null
              && (TypeWidening.holdsAll(original.type(), copy.type())
                  || holdsLabels(labels, original, copy)
                  || holdsCounter(original, copy));
      add(
          Aspect.TYPE,
          original.name(),
          described(original, copy),
          described(copy, original),
          wider
              ? Impact.HARMLESS
              : TypeWidening.areUnknown(original.type(), copy.type())
                  ? Impact.CANNOT_TELL
                  : Impact.HARMFUL);
    }
  }

  /** Two engines, or two databases, may mean different things by one name. */
  private static String described(Column column, Column other) {
    Type type = column.type();
    return !column.declared().equals(other.declared())
        ? column.declared()
        : !type.members().isEmpty()
            ? type.members().stream()
                .map(member -> member.name() + " " + member.type().declared())
                .collect(joining(", ", column.declared() + " (", ")"))
            : column.declared()
                + (type.size() == Type.UNLIMITED ? "" : " (up to " + type.size() + ")");
  }

  private static boolean holdsLabels(@Nullable SchemaObject labels, Column original, Column copy) {
    return labels != null
        && original.type().is(Kind.TEXT)
        && copy.kind().isString()
        && labels.traits().stream().allMatch(label -> label.length() <= copy.type().size());
  }

  /** No sequence counts as far as 2^63. */
  private boolean holdsCounter(Column original, Column copy) {
    return source.ofColumn(Aspect.SEQUENCE, original.name()).isPresent()
        && original.type().is(Kind.INTEGER)
        && copy.type().is(Kind.INTEGER)
        && copy.type().size() >= Long.SIZE - 1;
  }

  /** A collation's traits are whether it is exact, its charset, and its order. */
  private void compareCollations(Column original, Column copy) {
    SchemaObject one = source.ofColumn(Aspect.COLLATION, original.name()).orElse(null);
    SchemaObject other = target.ofColumn(Aspect.COLLATION, copy.name()).orElse(null);
    if (one == null || other == null || one.traits().equals(other.traits())) {
      return;
    }
    boolean wasExact = one.traits().get(0).equals(SchemaObject.EXACT);
    boolean isExact = other.traits().get(0).equals(SchemaObject.EXACT);
    boolean losesCharacters =
        !UNICODE.contains(other.traits().get(1))
            && !other.traits().get(1).equals(one.traits().get(1));
    boolean unique = target.isUnique(copy.name());
    Impact impact =
        losesCharacters || (unique && wasExact && !isExact)
            ? Impact.HARMFUL
            : source.engine().equals(target.engine())
                ? (wasExact == isExact ? Impact.MINOR : Impact.HARMFUL)
                : unique && !wasExact ? Impact.CANNOT_TELL : Impact.HARMLESS;
    add(Aspect.COLLATION, original.name(), one.definition(), other.definition(), impact);
  }

  private void compareKeys(Map<String, String> targetNames) {
    List<String> sourceKey = key(definition.source());
    List<String> targetKey = key(definition.target());
    if (bothStored()
        && !sourceKey.stream()
            .map(name -> targetNames.getOrDefault(name, name))
            .toList()
            .equals(targetKey)) {
      add(Aspect.KEY, null, listed(sourceKey), listed(targetKey), Impact.HARMFUL);
    }
  }

  private void add(
      Aspect aspect,
      @Nullable String column,
      @Nullable String original,
      @Nullable String copy,
      Impact impact) {
    differences.add(
        new SchemaDifference(definition.pair().id(), aspect, column, original, copy, impact));
  }

  /** A view or a file has no constraints to compare. */
  private boolean bothStored() {
    return definition.source().stored() && definition.target().stored();
  }

  private static String nullability(Column column) {
    return column.nullable() ? "NULL" : "NOT NULL";
  }

  private static List<String> key(TableSchema table) {
    return table.uniqueKeys().isEmpty() ? List.of() : table.uniqueKeys().get(0);
  }

  private static @Nullable String listed(List<String> key) {
    return key.isEmpty() ? null : "(" + String.join(", ", key) + ")";
  }
}
