package dev.lockstep.connector.postgres;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import dev.lockstep.spi.NativeHashInJava;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.RowHashSql;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.function.LongFunction;
import java.util.regex.Pattern;

/** The native fingerprint, from the hashes that {@link TypeMapping} admits. */
record PostgresHash(Database database, FilteredTable relation) implements RowHashSql {

  private static final Pattern DRAWN = Pattern.compile("\\$r");

  /** Text is hashed as stored, and the same bytes are other characters in another encoding. */
  @Override
  public String scheme() {
    return "postgresql "
        + encoding()
        + " "
        + columns().stream().map(column -> shape(column.type())).toList();
  }

  private String encoding() {
    return database.one(Sql.of("SHOW server_encoding"), row -> row.getString(1));
  }

  @Override
  public Optional<LongFunction<NativeHashInJava>> inJava() {
    List<Projection.Field> fields = relation.projection().fields();
    if (!fields.stream().allMatch(field -> formOf(field).isPresent())
        || !encoding().equals("UTF8")) {
      return Optional.empty();
    }
    return Optional.of(
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          return new PostgresHashInJava(
              fields.stream()
                  .map(
                      field ->
                          new PostgresHashInJava.Field(
                              formOf(field).orElseThrow(),
                              DRAWN
                                  .matcher(template(field))
                                  .results()
                                  .map(unused -> random.nextLong())
                                  .toList()))
                  .toList());
        });
  }

  private static Optional<PostgresHashInJava.Form> formOf(Projection.Field field) {
    return TypeMapping.hashInJava(field.column().type(), field.counterpart().type());
  }

  private static String template(Projection.Field field) {
    return "coalesce("
        + TypeMapping.hash(field.column().type(), field.counterpart().type())
        + ", $r)";
  }

  private static String shape(Type type) {
    return (type.kind() == Kind.COMPOSITE
            ? type.members().stream()
                .map(member -> member.name() + " " + shape(member.type()))
                .toList()
            : TypeMapping.named(type.stored()))
        + (type.array() ? "[]" : "");
  }

  @Override
  public String ofRow(long seed) {
    return hash(relation.projection().fields(), seed);
  }

  @Override
  public String ofKey() {
    List<Projection.Field> speltOneWay =
        relation.projection().keyFields().stream()
            .filter(field -> isSpeltOneWay(field.column()))
            .toList();
    String hash = hash(speltOneWay, 0);
    for (Column column : relation.key()) {
      if (column.type().is(Kind.DECIMAL)) {
        hash = "hash_numeric_extended(coalesce(" + relation.value(column) + ", 0), " + hash + ")";
      }
    }
    return "((" + hash + ") & 2147483647)";
  }

  private static boolean isSpeltOneWay(Column column) {
    return column.type().array()
        ? column.kind() == Kind.TEXT || column.kind() == Kind.INTEGER
        : !Set.of(Kind.JSON, Kind.COMPOSITE, Kind.DECIMAL).contains(column.kind());
  }

  /**
   * Each column is hashed under seeds of its own, so that two cannot cancel or trade values. The
   * whole is mixed once more, so that two rows cannot swap a value without changing the sum.
   */
  private String hash(List<Projection.Field> fields, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    StringJoiner all = new StringJoiner(" # ", "hashint4extended(0, ", ")").setEmptyValue("0");
    for (Projection.Field field : fields) {
      all.add(
          DRAWN
              .matcher(template(field))
              .replaceAll(unused -> "'" + random.nextLong() + "'::bigint")
              .replace("$v", relation.value(field.column())));
    }
    return all.toString();
  }

  private List<Column> columns() {
    return relation.projection().fields().stream().map(Projection.Field::column).toList();
  }

  @Override
  public boolean isCheap() {
    return true;
  }
}
