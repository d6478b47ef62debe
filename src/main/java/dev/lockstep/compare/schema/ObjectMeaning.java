package dev.lockstep.compare.schema;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Column;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.schema.Aspect;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.schema.SqlToken;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an object means, in the target's names. Two objects behave alike if their meanings are
 * equal.
 *
 * @param role what it is for; two objects with one role are versions of each other
 * @param parts its columns in their order, where that matters
 */
record ObjectMeaning(Role role, List<String> parts, List<String> traits, List<String> expression) {
  /** {@code other} is a foreign key's parent, a trigger's event, or a name that callers use. */
  record Role(Aspect aspect, Set<String> columns, String other) {}

  /**
   * How the source's names become the target's.
   *
   * @param definition null for the objects of a schema
   * @param columns for those that both sides have
   */
  record Names(
      @Nullable PairDefinition definition,
      Map<String, String> columns,
      UnaryOperator<SchemaObject.Parent> parents) {
    /** The object's columns, with those that its expression names. */
    List<Column> columnsOf(SchemaObject object, Side side, SqlToken.Quoting quoting) {
      if (definition == null) {
        return List.of();
      }
      boolean scanned = Set.of(Aspect.CHECK, Aspect.UNIQUE, Aspect.INDEX).contains(object.aspect());
      return Stream.concat(
              object.columns().stream(),
              SqlToken.split(scanned ? object.expression() : "", quoting).stream()
                  .filter(SqlToken::isName)
                  .map(SqlToken::text))
          .flatMap(name -> definition.on(side).column(name).stream())
          .distinct()
          .toList();
    }

    boolean isShared(Side side, Column column) {
      return side == Side.SOURCE
          ? columns.containsKey(column.name())
          : columns.containsValue(column.name());
    }

    /** A column's exact name in the target, or any other name in lower case. */
    String inTarget(Side side, String name) {
      return Optional.ofNullable(definition)
          .flatMap(tables -> tables.on(side).column(name))
          .map(
              column ->
                  side == Side.SOURCE
                      ? columns.getOrDefault(column.name(), column.name())
                      : column.name())
          .orElse(name.toLowerCase(Locale.ROOT));
    }
  }

  static ObjectMeaning of(
      SchemaObject object, Side side, TableObjects among, Names names, boolean oneEngine) {
    List<Column> columns = names.columnsOf(object, side, among.quoting());
    Aspect aspect = object.aspect() == Aspect.KEY ? Aspect.UNIQUE : object.aspect();
    UnaryOperator<String> inTarget = name -> names.inTarget(side, name);
    List<String> parts =
        aspect == Aspect.CHECK ? List.of() : object.columns().stream().map(inTarget).toList();
    String other =
        switch (aspect) {
          case TRIGGER -> object.traits().get(0);
          case ROUTINE, VIEW, GRANT -> object.name();
          case SEQUENCE -> parts.isEmpty() ? object.name() : "";
          case TABLE, PARTITION, ROW_SECURITY -> object.traits().toString();
          default -> "";
        };
    if (object.parent() != null) {
      SchemaObject.Parent parent =
          side == Side.SOURCE ? names.parents().apply(object.parent()) : object.parent();
      other = parent.table().toString().toLowerCase(Locale.ROOT);
      List<String> own = parts;
      parts =
          IntStream.range(0, own.size())
              .mapToObj(i -> own.get(i) + " " + parent.columns().get(i).toLowerCase(Locale.ROOT))
              .toList();
    }
    return new ObjectMeaning(
        new Role(aspect, columns.stream().map(Column::name).map(inTarget).collect(toSet()), other),
        aspect == Aspect.INDEX ? parts : parts.stream().sorted().toList(),
        object.traits(),
        CanonicalSql.of(
            object.expression(),
            among.quoting(),
            among.schema(),
            inTarget,
            oneEngine
                ? CanonicalSql.Leniency.ONE_ENGINE
                : aspect == Aspect.DEFAULT
                        && columns.stream().anyMatch(column -> column.kind().isString())
                    ? CanonicalSql.Leniency.TEXT_ACROSS_ENGINES
                    : CanonicalSql.Leniency.ACROSS_ENGINES));
  }

  /** The meaning of a second trigger that does the same, and so does it twice. */
  ObjectMeaning repeated() {
    return new ObjectMeaning(
        role, parts, Stream.concat(traits.stream(), Stream.of("again")).toList(), expression);
  }
}
