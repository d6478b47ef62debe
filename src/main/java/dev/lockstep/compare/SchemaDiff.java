package dev.lockstep.compare;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.result.SchemaDifference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares two tables' definitions by what they can hold, not by how each engine spells it. */
public final class SchemaDiff {
  private SchemaDiff() {}

  public static List<SchemaDifference> of(PairDefinition definition) {
    String table = definition.pair().id();
    ColumnMatching matching = new ColumnMatching(definition);
    List<SchemaDifference> differences = new ArrayList<>();
    Map<String, String> targetNames = new HashMap<>();
    for (ColumnMatching.Match match : matching.matches()) {
      Column source = match.source();
      Column target = match.target();
      if (target == null) {
        differences.add(
            new SchemaDifference(
                table, SchemaDifference.Aspect.COLUMN, source.name(), source.declared(), null));
        continue;
      }
      targetNames.put(source.name(), target.name());
      if (!alike(source.type(), target.type())) {
        differences.add(
            new SchemaDifference(
                table,
                SchemaDifference.Aspect.TYPE,
                source.name(),
                source.declared(),
                target.declared()));
      }
      if (source.nullable() != target.nullable() && bothStored(definition)) {
        differences.add(
            new SchemaDifference(
                table,
                SchemaDifference.Aspect.NULLABILITY,
                source.name(),
                nullability(source),
                nullability(target)));
      }
    }
    matching
        .surplus()
        .forEach(
            column ->
                differences.add(
                    new SchemaDifference(
                        table,
                        SchemaDifference.Aspect.COLUMN,
                        column.name(),
                        null,
                        column.declared())));
    List<String> sourceKey = key(definition.source());
    List<String> targetKey = key(definition.target());
    if (bothStored(definition)
        && !sourceKey.stream()
            .map(name -> targetNames.getOrDefault(name, name))
            .toList()
            .equals(targetKey)) {
      differences.add(
          new SchemaDifference(
              table, SchemaDifference.Aspect.KEY, null, listed(sourceKey), listed(targetKey)));
    }
    return differences;
  }

  private static boolean alike(Type one, Type other) {
    if (one.kind() == Kind.UNTYPED || other.kind() == Kind.UNTYPED) {
      return true;
    }
    boolean byName =
        one.kind() == Kind.OTHER
            || one.kind() == Kind.SHAPE
            || one.kind() == Kind.OPAQUE
            || one.stored().equals(other.stored());
    return one.kind() == other.kind()
        && one.array() == other.array()
        && one.precision() == other.precision()
        && one.size() == other.size()
        && (!byName
            || one.kind() == Kind.INTEGER
            || one.declared().equalsIgnoreCase(other.declared()))
        && one.members().size() == other.members().size()
        && IntStream.range(0, one.members().size())
            .allMatch(i -> alike(one.members().get(i), other.members().get(i)));
  }

  private static boolean alike(Type.Member one, Type.Member other) {
    return one.name().equals(other.name()) && alike(one.type(), other.type());
  }

  /** A view or a file has no constraints to compare. */
  private static boolean bothStored(PairDefinition definition) {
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
