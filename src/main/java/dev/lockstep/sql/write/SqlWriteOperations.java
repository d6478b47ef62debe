package dev.lockstep.sql.write;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.CustomEqualityResult;
import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.spi.TableInspector;
import dev.lockstep.spi.write.RepairStatementBuilder;
import dev.lockstep.spi.write.TriggerCatalog;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.read.LiteralKeyFilter;
import dev.lockstep.sql.read.PortableHashSql;
import dev.lockstep.sql.read.SqlInspector;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** The write operations of any store that speaks SQL. */
public record SqlWriteOperations(SqlExecutor executor, LiteralFormatter literals)
    implements WriteOperations {
  @Override
  public TableInspector inspector(Projection projection) {
    return new SqlInspector(executor::read, literals::exact, executor.relation(projection));
  }

  @Override
  public RepairStatementBuilder statementBuilder(
      Projection projection, List<ForeignKey> referring) {
    return new SqlRepairStatementBuilder(
        literals, executor.relation(projection).unbound(), referring);
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return executor.foreignKeys();
  }

  @Override
  public List<List<String>> uniqueIndexes(TableName table) {
    return executor.uniqueIndexes(table);
  }

  @Override
  public TriggerCatalog triggers() {
    return executor.triggers();
  }

  @Override
  public List<String> settings() {
    return literals.settings();
  }

  @Override
  public void apply(List<String> statements) {
    executor.write(Stream.concat(settings().stream(), statements.stream()).toList());
  }

  @Override
  public boolean exists(TableName table) {
    return executor.exists(table);
  }

  @Override
  public void createLike(TableName table, TableName pattern) {
    executor.createLike(table, pattern);
  }

  @Override
  public void copy(Projection rows, List<Key> keys, TableName into) {
    FilteredTable relation = executor.relation(rows).unbound();
    apply(
        List.of(
            "INSERT INTO %s SELECT * FROM %s WHERE %s"
                .formatted(
                    relation.dialect().table(into), relation.whole("t"), having(relation, keys))));
  }

  @Override
  public void expire(TableName table, Duration after) {
    executor.expire(table, after);
  }

  @Override
  public Column withCustomEquality(
      Projection.Field field, @Nullable Projection target, @Nullable String condition) {
    Column column = field.column();
    String value = of("source", column);
    String ruling = "'" + CustomEqualityResult.EQUAL + "'";
    if (target != null) {
      String keys =
          target.keyFields().stream()
              .map(key -> sameKeyOrNull(key.counterpart(), key.column()))
              .collect(joining(" AND "));
      ruling =
          "CASE WHEN EXISTS (SELECT 1 FROM %s WHERE %s AND coalesce((%s\n), %s IS NULL AND %s IS NULL)) THEN %s ELSE '%s' END"
              .formatted(
                  executor.relation(target).unbound().whole("target"),
                  keys,
                  condition,
                  value,
                  of("target", field.counterpart()),
                  ruling,
                  CustomEqualityResult.UNEQUAL);
    }
    return column.readAs(
        Type.scalar(
            column.declared(), literals.textType(), Kind.TEXT, Type.UNLIMITED, Type.UNLIMITED),
        "concat(%s, CASE WHEN %s IS NULL THEN '' ELSE concat('%s', %s) END)"
            .formatted(
                ruling,
                value,
                CustomEqualityResult.VALUE,
                literals.dialect().text(column.type(), value)));
  }

  @Override
  public Column quantiles(Column sketches, Kind kind) {
    return literals.quantiles(sketches, kind);
  }

  @Override
  public Optional<String> joiningProof(Projection source, Projection target) {
    String same = source.fields().stream().map(this::sameValue).collect(joining("\n    AND "));
    return Optional.of(
        "SELECT count(*) AS pairs, count(CASE WHEN\n    %s\n  THEN NULL ELSE 1 END) AS differing\nFROM %s\nJOIN %s ON %s"
            .formatted(
                same,
                executor.relation(source).unbound().whole("source"),
                executor.relation(target).unbound().whole("target"),
                source.keyFields().stream()
                    .map(key -> sameKey(key.column(), key.counterpart()))
                    .collect(joining(" AND "))));
  }

  @Override
  public Optional<String> summingProof(Projection rows, List<Key> except, long seed) {
    FilteredTable relation = executor.relation(rows).unbound();
    return Optional.of(
        settings().stream().map(setting -> setting + ";\n").collect(joining())
            + "SELECT count(*) AS n, sum(%s) AS checksum\nFROM %s%s"
                .formatted(
                    literals.summable(new PortableHashSql(relation).ofRow(seed)),
                    relation.from(),
                    except.isEmpty()
                        ? ""
                        : "\nWHERE NOT coalesce(" + having(relation, except) + ", false)"));
  }

  /** Equal as the engine has it, which lets it join by an index or a hash, and also exactly. */
  private String sameKey(Column source, Column target) {
    String equal = of("source", source) + " = " + of("target", target);
    if (source.kind() != Kind.TEXT || target.kind() != Kind.TEXT) {
      return equal;
    }
    // An engine refuses to choose between two collations.
    return (Objects.equals(source.collation(), target.collation()) ? equal + " AND " : "")
        + exact("source", source)
        + " = "
        + exact("target", target);
  }

  private String sameKeyOrNull(Column source, Column target) {
    return source.nullable() && target.nullable()
        ? literals.orBothNull(sameKey(source, target), of("source", source), of("target", target))
        : sameKey(source, target);
  }

  private String sameValue(Projection.Field field) {
    String one = of("source", field.column());
    String other = of("target", field.counterpart());
    UnaryOperator<String> unpadded =
        text ->
            literals.exact(
                field.comparedAs() == Kind.CHAR ? literals.dialect().trimEnd(text, ' ') : text);
    String spelt =
        unpadded.apply(literals.dialect().text(field.column().type(), one))
            + " = "
            + unpadded.apply(literals.dialect().text(field.counterpart().type(), other));
    boolean plain = field.column().isScalar() && field.column().kind().isPlain();
    return "(%s IS NULL) = (%s IS NULL) AND (%1$s IS NULL OR %s)"
        .formatted(
            one,
            other,
            !plain
                ? spelt
                : one + " = " + other + (field.comparedAs() == Kind.FLOAT ? " OR " + spelt : ""));
  }

  private String exact(String alias, Column column) {
    return literals.exact(literals.dialect().text(column.type(), of(alias, column)));
  }

  private String of(String alias, Column column) {
    return alias + "." + literals.dialect().quote(column.name());
  }

  private String having(FilteredTable relation, List<Key> keys) {
    StringBuilder condition =
        new StringBuilder(
            "("
                + new LiteralKeyFilter(relation, this::writtenOut)
                    .having(relation.projection(), keys)
                    .text()
                + ")");
    // A collation lets other spellings through.
    List<Projection.Field> fields = relation.projection().keyFields();
    for (int i = 0; i < fields.size(); i++) {
      int part = i;
      Column column = fields.get(i).column();
      String texts =
          keys.stream()
              .map(key -> key.parts().get(part))
              .filter(Objects::nonNull)
              .distinct()
              .map(text -> literals.exact(literals.string(text)))
              .collect(joining(", "));
      if (column.collation() != null
          && fields.get(i).comparedAs() == Kind.TEXT
          && !texts.isEmpty()) {
        condition.append(
            " AND (%s IS NULL OR %s IN (%s))"
                .formatted(of("t", column), exact("t", column), texts));
      }
    }
    return condition.toString();
  }

  /** A literal binds at most one text, and that before any name in it. */
  private Sql writtenOut(Sql literal) {
    return literal.parameters().isEmpty()
        ? literal
        : Sql.of(
            Strings.CS.replaceOnce(
                literal.text(), "?", literals.string(String.valueOf(literal.parameters().get(0)))));
  }
}
