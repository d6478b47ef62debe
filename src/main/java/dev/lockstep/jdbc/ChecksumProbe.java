package dev.lockstep.jdbc;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Type;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.PortableHashSql;
import dev.lockstep.sql.read.RowDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds out whether an engine's SQL hashes rows as {@link PortableFingerprint} does: on awkward
 * values of each of a table's types, and on some of its rows. Safe for use by several threads.
 */
record ChecksumProbe(
    Database database, PlainDialect dialect, Map<List<Object>, Optional<String>> known) {
  private static final long SEED = -7;
  private static final int SAMPLED_ROWS = 8;

  /** The text of any value but a string fits in this, with its length and its comma. */
  private static final int WIDEST_NUMBER = 80;

  /** Why the table's rows must not be summed, if so. It asks once for each definition. */
  Optional<String> flaw(Projection projection) {
    return known.computeIfAbsent(
        List.of(projection.table().name(), projection.fields()),
        table -> unsummable(projection.fields()).or(() -> run(projection)));
  }

  private Optional<String> unsummable(List<Projection.Field> fields) {
    long width =
        fields.stream()
            .map(field -> field.column().type())
            .mapToLong(type -> WIDEST_NUMBER + (type.kind().isString() ? 4L * type.size() : 0))
            .sum();
    return fields.stream()
        .filter(
            field ->
                dialect.mapping(field.column().type()).text() == null
                    || PortableFingerprint.of(field).isEmpty())
        .findFirst()
        .map(
            field ->
                "column %s is %s, which has no checksum in SQL"
                    .formatted(field.column().name(), field.column().declared()))
        .or(
            () ->
                Optional.of(
                        "a row's text could pass the %d bytes that SQL can hash"
                            .formatted(dialect.longestText()))
                    .filter(
                        why ->
                            dialect.longestText() != Type.UNLIMITED
                                && width > dialect.longestText()));
  }

  private Optional<String> run(Projection projection) {
    try {
      FilteredTable table = new FilteredTable(dialect, projection);
      return onAwkwardValues(projection)
          .or(
              () ->
                  disagreement(
                          table,
                          List.of(projection.fields()),
                          table.from() + dialect.limit("", 0, SAMPLED_ROWS))
                      .map(unused -> "the probe's checksum of a row was wrong"));
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException refused) {
      return Optional.of("the probe of its checksum failed (" + refused.getMessage() + ")");
    }
  }

  private Optional<String> onAwkwardValues(Projection projection) {
    Map<List<Object>, Projection.Field> byType = new LinkedHashMap<>();
    projection
        .fields()
        .forEach(
            field ->
                byType.putIfAbsent(
                    List.of(field.column().type(), PortableFingerprint.of(field)), field));
    List<Projection.Field> fields = new ArrayList<>();
    List<List<String>> literals = new ArrayList<>();
    for (Projection.Field field : byType.values()) {
      Column column =
          new Column("v" + fields.size(), field.column().type(), true, null, null, null);
      List<String> values =
          new ArrayList<>(
              ChecksumProbeValues.values(column.type())
                  .filter(value -> !dialect.isAmbiguous(column, value) || column.kind().isString())
                  .flatMap(value -> dialect.literal(column, value).stream())
                  .map(Sql::text)
                  .toList());
      if (!values.isEmpty()) {
        values.add("NULLIF(%s, %1$s)".formatted(values.get(0)));
        fields.add(new Projection.Field(column, field.counterpart(), field.comparedAs()));
        literals.add(values);
      }
    }
    if (fields.isEmpty()) {
      return Optional.empty();
    }
    String rows =
        IntStream.range(0, literals.stream().mapToInt(List::size).max().orElseThrow())
            .mapToObj(
                row ->
                    IntStream.range(0, fields.size())
                        .mapToObj(
                            i ->
                                literals.get(i).get(row % literals.get(i).size())
                                    + " AS "
                                    + dialect.quote("v" + i))
                        .collect(joining(", ", "SELECT ", dialect.fromNothing())))
            .collect(joining(" UNION ALL ", "(", ") t"));
    return disagreement(
            new FilteredTable(
                dialect, new Projection(projection.table(), fields, List.of(), Filter.NONE)),
            fields.stream().map(List::of).toList(),
            rows)
        .map(
            wrong ->
                "the probe's checksum of a value of type "
                    + wrong.get(0).column().declared()
                    + " was wrong");
  }

  /**
   * The first group of the relation's fields, which they hold in order, whose hash in some row is
   * not Java's.
   */
  private Optional<List<Projection.Field>> disagreement(
      FilteredTable relation, List<List<Projection.Field>> groups, String from) {
    List<Projection.Field> fields = relation.projection().fields();
    RowDecoder decoder = new RowDecoder(relation, fields);
    String hashes =
        groups.stream()
            .map(group -> new PortableHashSql(relation).hash(group, SEED))
            .collect(joining(", "));
    List<List<Projection.Field>> wrong = new ArrayList<>();
    database.stream(
        List.of(),
        Sql.of("SELECT " + relation.selected(fields) + ", " + hashes + " FROM " + from),
        result -> {
          Row row = decoder.asStored(result);
          for (int i = 0, first = 0; i < groups.size(); first += groups.get(i++).size()) {
            List<Projection.Field> group = groups.get(i);
            String hash = result.getString(fields.size() + i + 1);
            boolean agrees =
                hash == null
                    ? group.stream().anyMatch(field -> field.column().kind() == Kind.FLOAT)
                    : hash.equals(
                        Long.toString(
                            PortableFingerprint.hash(
                                group,
                                new Row(row.values().subList(first, first + group.size())),
                                SEED)));
            if (!agrees) {
              wrong.add(group);
            }
          }
          return row.weight();
        });
    return wrong.stream().findFirst();
  }
}
