package dev.lockstep.sql.read;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.Column;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.TableReader;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds, inside one database, the rows of a table that another has no identical row for. */
record SqlJoin(SqlReader reader, FilteredTable other) {

  /**
   * A join matches one to one only where the key is unique on both sides under one equality, and
   * the same text is the same value only where the types are the same.
   */
  static Optional<TableReader.Join> of(SqlReader reader, SqlReader other) {
    Projection own = reader.relation().projection();
    boolean joinable =
        Stream.of(own, other.relation().projection())
                .allMatch(side -> side.table().stored() && side.keyIsUnique())
            && own.keyFields().stream()
                .map(field -> List.of(field.column(), field.counterpart()))
                .allMatch(SqlJoin::equateAlike)
            && own.fields().stream()
                .allMatch(
                    field ->
                        ValueConversion.of(field) == ValueConversion.NONE
                            && ValueConversion.of(field.reversed()) == ValueConversion.NONE
                            && sameType(field.column(), field.counterpart()));
    return joinable
        ? Optional.of(
            range ->
                new TableReader.Joined(
                    new SqlJoin(reader, other.relation()).half(range),
                    new SqlJoin(other, reader.relation()).half(range)))
        : Optional.empty();
  }

  private static boolean equateAlike(List<Column> pair) {
    return pair.stream().noneMatch(Column::nullable)
        && Objects.equals(pair.get(0).collation(), pair.get(1).collation());
  }

  private static boolean sameType(Column one, Column other) {
    return one.type().stored().equals(other.type().stored())
        && one.type().array() == other.type().array();
  }

  private TableReader.Half half(KeyRange range) {
    AtomicLong count = new AtomicLong();
    reader.database().stream(
        List.of(),
        reader.relation().select("count(*)", within(range)),
        row -> count.addAndGet(row.getLong(1)));
    return new TableReader.Half(count.get(), rows -> unmatched(range, rows));
  }

  private void unmatched(KeyRange range, Consumer<Row> rows) {
    FilteredTable own = reader.relation();
    List<Projection.Field> fields = own.projection().fields();
    Stream<String> keys =
        own.projection().keyFields().stream()
            .filter(
                field ->
                    field.column().order() != null
                        || field.column().kind() != Kind.TEXT
                        || field.column().collation() != null)
            .map(field -> own.value(field.column()) + " = " + twin(field));
    Stream<String> values =
        fields.stream()
            .map(
                field ->
                    own.dialect()
                        .identical(field.column().type(), own.value(field.column()), twin(field)));
    String twins = Stream.concat(keys, values).collect(joining(" AND "));
    // The inner t is the other table, so that the range narrows its scan too.
    Sql candidates =
        new KeyRangeConditions(other)
            .within(RowSelection.Ranges.of(range))
            .within("(SELECT " + columns() + " FROM " + other.from() + " WHERE ", ") AS twin");
    Sql lone =
        Sql.join(
            " AND NOT EXISTS (SELECT 1 FROM ",
            List.of(within(range), candidates.within("", " WHERE " + twins + ")")));
    reader
        .database()
        .throttled(
            "",
            () -> {
              reader.read(List.of(), own.select(own.selected(fields), lone), fields, rows);
              return 0;
            });
  }

  private String columns() {
    return other.projection().fields().stream()
        .map(field -> other.value(field.column()))
        .collect(joining(", "));
  }

  private String twin(Projection.Field field) {
    return "twin." + other.dialect().quote(field.counterpart().name());
  }

  private Sql within(KeyRange range) {
    return new KeyRangeConditions(reader.relation()).within(RowSelection.Ranges.of(range));
  }
}
