package dev.lockstep.connector.postgres;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.Relation;
import dev.lockstep.sql.RowHash;
import dev.lockstep.sql.Sql;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The native fingerprint, from the hashes that {@link TypeMapping} admits. */
record PostgresHash(Database database, Relation relation) implements RowHash {

  /** Text is hashed as stored, and the same bytes are other characters in another encoding. */
  @Override
  public String scheme() {
    return "postgresql "
        + database.one(Sql.of("SHOW server_encoding"), row -> row.getString(1))
        + " "
        + columns().stream().map(column -> shape(column.type())).toList();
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
    return hash(columns(), seed);
  }

  @Override
  public String ofKey() {
    List<Column> speltOneWay =
        relation.key().stream()
            .filter(
                column ->
                    column.type().array()
                        ? column.kind() == Kind.TEXT || column.kind() == Kind.INTEGER
                        : column.kind() != Kind.JSON && column.kind() != Kind.COMPOSITE)
            .toList();
    String hash =
        hash(speltOneWay.stream().filter(column -> column.kind() != Kind.DECIMAL).toList(), 0);
    for (Column number :
        speltOneWay.stream().filter(column -> column.kind() == Kind.DECIMAL).toList()) {
      hash = "hash_numeric_extended(coalesce(" + relation.value(number) + ", 0), " + hash + ")";
    }
    return "((" + hash + ") & 2147483647)";
  }

  /**
   * Each column's hash seeds the next, with a bit flipped for NULL. So every column is mixed with
   * all before it, and two rows cannot swap a value without changing the sum.
   */
  private String hash(List<Column> hashed, long seed) {
    Deque<String> pieces = new ArrayDeque<>(List.of("'" + seed + "'::bigint"));
    for (Column column : hashed) {
      String value = relation.value(column);
      List<String> around = TypeMapping.of(column.type()).hashAround(value);
      pieces.addFirst(around.get(0));
      pieces.addLast(" # (" + value + " IS NULL)::int" + around.get(1));
    }
    return String.join("", pieces);
  }

  private List<Column> columns() {
    return relation.projection().fields().stream().map(Projection.Field::column).toList();
  }
}
