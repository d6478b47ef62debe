package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.Selection;
import dev.lockstep.spi.TableReader;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The queries that read one table. */
final class PostgresReader implements TableReader {
  /** The planner cannot see how narrow a range in a lateral join is. */
  private static final List<Sql> BY_INDEX =
      List.of(Sql.of("SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off"));

  private final Database database;
  private final TableName table;
  private final boolean stored;
  private final List<Column> columns;
  private final List<Column> key;
  private final KeyFilter keyFilter;

  PostgresReader(Database database, Projection projection) {
    this.database = database;
    this.table = projection.table().name();
    this.stored = projection.table().stored();
    this.columns = projection.fields().stream().map(Projection.Field::column).toList();
    this.key = projection.keyFields().stream().map(Projection.Field::column).toList();
    this.keyFilter = new KeyFilter(projection);
  }

  /** Text is hashed as stored, and the same bytes are other characters in another encoding. */
  @Override
  public String checksumScheme() {
    return "postgresql "
        + database.one(Sql.of("SHOW server_encoding"), row -> row.getString(1))
        + " "
        + columns.stream()
            .map(column -> TypeMapping.named(column.storeType()) + (column.array() ? "[]" : ""))
            .toList();
  }

  @Override
  public List<Row> cut(KeyRange range, int step, int limit) {
    String own = list(key);
    String found = IntStream.range(0, key.size()).mapToObj(i -> "k" + i).collect(joining(", "));
    String next = "SELECT " + own + " FROM " + Sql.quote(table) + " AS t WHERE ";
    String skip = " ORDER BY " + own + " OFFSET " + (step - 1) + " LIMIT 1";
    String previous = found.replace("k", "cut.k");
    Sql query =
        Sql.join(
            " ",
            List.of(
                bound(own, ">", range.lower())
                    .within(
                        "WITH RECURSIVE cut(n, " + found + ") AS (SELECT 1, first.* FROM (" + next,
                        skip + ") AS first"),
                bound(previous, "<", range.upper())
                    .within(
                        "UNION ALL SELECT cut.n + 1, next.* FROM cut, LATERAL ("
                            + next
                            + "("
                            + own
                            + ") > ("
                            + previous
                            + ")"
                            + skip
                            + ") AS next WHERE cut.n < "
                            + limit
                            + " AND ",
                        ")"),
                bound(previous, "<", range.upper())
                    .within("SELECT " + found + " FROM cut WHERE ", " ORDER BY n")));
    List<Row> cuts = new ArrayList<>();
    read(BY_INDEX, query, key.size(), cuts::add);
    return cuts;
  }

  private Sql bound(String tuple, String operator, @Nullable Key bound) {
    if (bound == null) {
      return Sql.of("true");
    }
    String values =
        key.stream()
            .map(column -> "?::text::" + TypeMapping.of(column).sqlName())
            .collect(joining(", "));
    return new Sql("(" + tuple + ") " + operator + " (" + values + ")", List.copyOf(bound.parts()));
  }

  @Override
  public List<Checksum> checksum(Selection selection, long seed) {
    String sums = "count(*), coalesce(sum(" + hash(columns, seed) + "), 0)";
    Map<Integer, Checksum> found = new HashMap<>();
    Database.RowTaker add =
        row -> {
          found.merge(
              row.getInt(3),
              new Checksum(row.getLong(1), row.getBigDecimal(2).toBigInteger().longValue()),
              Checksum::plus);
          return Long.BYTES;
        };
    List<Integer> leaves = List.of(0);
    if (selection instanceof Selection.Ranges ranges) {
      database.stream(BY_INDEX, new RangeQuery(key, ranges.leaves()).select(sums, table), add);
      leaves = IntStream.range(0, ranges.leaves().size()).boxed().toList();
    } else if (selection instanceof Selection.Buckets buckets) {
      database.stream(
          List.of(), Sql.of(select(sums + ", " + bucket(buckets)) + " GROUP BY 3"), add);
      leaves = buckets.leaves();
    } else {
      database.stream(List.of(), Sql.of(select(sums + ", 0")), add);
    }
    return leaves.stream().map(leaf -> found.getOrDefault(leaf, Checksum.EMPTY)).toList();
  }

  @Override
  public void scan(Selection selection, Consumer<Row> rows) {
    String all = list(columns);
    if (selection instanceof Selection.Ranges ranges) {
      read(BY_INDEX, new RangeQuery(key, ranges.leaves()).select(all, table), columns.size(), rows);
    } else if (selection instanceof Selection.Buckets buckets) {
      Sql query =
          Sql.of(
              select(all) + " WHERE " + bucket(buckets) + " IN (SELECT unnest(?::text[])::bigint)",
              buckets.leaves());
      read(List.of(), query, columns.size(), rows);
    } else {
      read(List.of(), Sql.of(select(all)), columns.size(), rows);
    }
  }

  @Override
  public void lookUp(Collection<Key> keys, VersionedRows rows) {
    Sql query =
        keyFilter
            .of(keys, database)
            .within(select(list(columns) + (stored ? ", t.xmin::text" : ", 0")) + " WHERE ", "");
    database.stream(
        List.of(),
        query,
        result -> {
          Row row = row(result, columns.size());
          rows.accept(row, result.getLong(columns.size() + 1));
          return row.weight();
        });
  }

  private void read(List<Sql> settings, Sql query, int width, Consumer<Row> rows) {
    database.stream(
        settings,
        query,
        result -> {
          Row row = row(result, width);
          rows.accept(row);
          return row.weight();
        });
  }

  private static Row row(ResultSet result, int width) throws SQLException {
    @Nullable String[] values = new String[width];
    for (int i = 0; i < width; i++) {
      values[i] = result.getString(i + 1);
    }
    return Row.of(values);
  }

  /**
   * Each column's hash seeds the next, with a bit flipped for NULL. So every column is mixed with
   * all before it, and two rows cannot swap a value without changing the sum.
   */
  private static String hash(List<Column> hashed, long seed) {
    Deque<String> pieces = new ArrayDeque<>(List.of("'" + seed + "'::bigint"));
    for (Column column : hashed) {
      String value = "t." + Sql.quote(column.name());
      List<String> around = TypeMapping.of(column).hashAround(value);
      pieces.addFirst(around.get(0));
      pieces.addLast(" # (" + value + " IS NULL)::int" + around.get(1));
    }
    return String.join("", pieces);
  }

  /** A key's bucket. Keys that mean the same must share one however they are spelt. */
  private String bucket(Selection.Buckets buckets) {
    List<Column> speltOneWay =
        key.stream()
            .filter(
                column ->
                    column.kind() != Kind.JSON
                        && !(column.array()
                            && column.kind() != Kind.TEXT
                            && column.kind() != Kind.INTEGER))
            .toList();
    String hash =
        hash(speltOneWay.stream().filter(column -> column.kind() != Kind.DECIMAL).toList(), 0);
    for (Column number :
        speltOneWay.stream().filter(column -> column.kind() == Kind.DECIMAL).toList()) {
      hash = "hash_numeric_extended(coalesce(t." + Sql.quote(number.name()) + ", 0), " + hash + ")";
    }
    return "((" + hash + ") & 2147483647) % " + buckets.count();
  }

  private String select(String what) {
    return "SELECT " + what + " FROM " + Sql.quote(table) + " AS t";
  }

  private static String list(List<Column> listed) {
    return listed.stream().map(column -> "t." + Sql.quote(column.name())).collect(joining(", "));
  }
}
