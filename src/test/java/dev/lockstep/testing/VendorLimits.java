package dev.lockstep.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.PlainDialect;
import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.model.Column;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.TableReader;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.SqlReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Stands in for servers that cannot be had here. It holds the queries of a reader to limits that
 * their vendors document.
 */
public final class VendorLimits {
  private static final int LEAVES = 4096;

  private VendorLimits() {}

  /** The largest queries of each kind, on a table whose key has the first type. None is run. */
  public static List<String> queries(PlainDialect dialect, String keyType, String otherType) {
    List<String> queries = new ArrayList<>();
    try (Database database =
        new Database(
            new PlainDriver(
                Side.SOURCE, Endpoint.parse("jdbc:none:"), "jdbc:none:", Map.of(), null),
            1)) {
      database.observe(
          new Store.Observer() {
            @Override
            public void before(String query, Supplier<String> plan) {
              queries.add(query);
            }

            @Override
            public boolean letsRun() {
              return false;
            }
          });
      List<Column> columns =
          Stream.of(keyType, otherType)
              .map(
                  type ->
                      new Column(
                          "c" + type.length(),
                          dialect.type(new DeclaredType(type)),
                          false,
                          null,
                          null,
                          null))
              .toList();
      TableReader reader =
          SqlReader.plain(
              database,
              dialect,
              new Projection(
                  new TableSchema(Schemas.TABLE, columns, List.of(), List.of(), 0, true),
                  columns.stream().map(Projection.Field::asStored).toList(),
                  List.of(0),
                  Filter.NONE));
      List<Key> keys =
          IntStream.range(0, LEAVES).mapToObj(id -> Key.of(Integer.toString(id))).toList();
      var unused =
          reader.checksum(
              new RowSelection.Ranges(KeyRange.ALL.splitAt(keys)), Fingerprint.PORTABLE, 1);
      reader.scan(
          new RowSelection.Buckets(
              Fingerprint.PORTABLE, LEAVES, IntStream.range(1, LEAVES).boxed().toList()),
          row -> {});
      reader.fetch(keys, row -> {});
    }
    assertThat(queries).hasSize(3);
    return queries;
  }

  public static int longestList(String query) {
    return Stream.of(query.split(" IN \\(", -1))
        .skip(1)
        .mapToInt(rest -> items(rest).size())
        .max()
        .orElse(0);
  }

  public static int deepestCase(String query) {
    int depth = 0;
    int deepest = 0;
    for (Matcher word = Pattern.compile("\\b(CASE|END)\\b").matcher(query); word.find(); ) {
      depth += word.group().equals("CASE") ? 1 : -1;
      deepest = Math.max(deepest, depth);
    }
    return deepest;
  }

  /** What the derived tables select that is neither a column nor named. */
  public static List<String> unnamedColumns(String query) {
    return Stream.of(query.split("FROM \\(SELECT ", -1))
        .skip(1)
        .flatMap(rest -> items(rest).stream())
        .filter(item -> !item.matches("(?s)[\\w.\\[\\]]+|.* AS [\\w\\[\\]]+"))
        .toList();
  }

  /**
   * The items of the list with which a text begins, up to its closing bracket or its {@code FROM}.
   */
  private static List<String> items(String text) {
    List<String> items = new ArrayList<>();
    int start = 0;
    for (int at = 0, depth = 0; ; at++) {
      boolean last = depth == 0 && (text.charAt(at) == ')' || text.startsWith(" FROM ", at));
      if (last || (depth == 0 && text.charAt(at) == ',')) {
        items.add(text.substring(start, at).strip());
        start = at + 1;
      }
      if (last) {
        return items;
      }
      depth += text.charAt(at) == '(' ? 1 : text.charAt(at) == ')' ? -1 : 0;
    }
  }
}
