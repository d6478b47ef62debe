package dev.lockstep.connector.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.sql.connection.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says what the rows of the binlog's tables hold. The binlog gives only each column's storage, so
 * names, signs, charsets and labels come from the catalog, which may be ahead of it. A statement
 * that changed the table in between is therefore always delivered before any later position.
 */
final class TableMaps {
  /** {@code cells} is null if the rows do not fit the catalog's table. */
  record Mapped(TableName table, @Nullable List<BinlogValueDecoder.Cell> cells) {}

  private record Known(
      List<MySqlCatalog.Stored> columns, Map<String, List<BinlogValueDecoder.Cell>> byStorage) {}

  private static final Pattern NEW_PARTITION =
      Pattern.compile("(?i)[(,]\\s*PARTITION\\s+`?([^\\s`]+)");

  private final Database database;
  private final MySqlCatalog catalog;
  private final BinlogValueDecoder cells;
  private final Map<TableName, Pattern> mentions = new HashMap<>();
  private final Map<TableName, Known> known = new HashMap<>();
  private final Map<Long, Mapped> byId = new HashMap<>();
  private final UnaryOperator<TableName> fold;
  private final Map<TableName, TableName> watched = new HashMap<>();
  private long trustedFrom;

  TableMaps(Database database, MySqlCatalog catalog, Set<TableName> tables) {
    this.database = database;
    this.catalog = catalog;
    this.cells = new BinlogValueDecoder(new Charsets(database));
    boolean caseCounts =
        "0"
            .equals(
                new ReplicationInfo(database)
                    .variables("lower_case_table_names")
                    .get("lower_case_table_names"));
    this.fold =
        name ->
            caseCounts
                ? name
                : new TableName(
                    name.schema().toLowerCase(Locale.ROOT), name.name().toLowerCase(Locale.ROOT));
    watch(tables);
  }

  /** Must be called only between transactions. */
  void watch(Set<TableName> tables) {
    watched.clear();
    mentions.clear();
    known.keySet().retainAll(tables);
    for (TableName table : tables) {
      watched.put(fold.apply(table), table);
      mentions.put(table, mention(table.name()));
    }
  }

  /** A statement is in its client's charset, so a part that is not plain ASCII matches anything. */
  private static Pattern mention(String name) {
    return Pattern.compile(
        "(?is)(?<![a-z_$])" + name.replaceAll("\\W+", ".{1,200}?") + "(?![\\w$])");
  }

  /** The stream may be said to have reached a position only from here on. */
  long trustedFrom() {
    return trustedFrom;
  }

  /** Null for a table that is not watched. */
  @Nullable Mapped get(long id) {
    return byId.get(id);
  }

  /** Each statement maps its tables anew. */
  void forgetIds() {
    byId.clear();
  }

  void map(BinlogBuffer body, Consumer<StreamEvent> out) {
    long id = body.little(6);
    body.skip(2);
    TableName table = watched.get(fold.apply(new TableName(name(body), name(body))));
    if (table == null) {
      byId.remove(id);
      return;
    }
    Known described = known.computeIfAbsent(table, unused -> describe(table, out));
    byte[] types = body.take(body.packed());
    byte[] details = body.take(body.packed());
    List<BinlogValueDecoder.Cell> layout =
        described
            .byStorage()
            .computeIfAbsent(
                new String(types, ISO_8859_1) + new String(details, ISO_8859_1),
                unused -> cells.of(described.columns(), types, new BinlogBuffer(details)));
    byId.put(id, new Mapped(table, layout.isEmpty() ? null : layout));
  }

  private Known describe(TableName table, Consumer<StreamEvent> out) {
    List<MySqlCatalog.Stored> columns =
        catalog.table(table).map(found -> catalog.columns(table, found)).orElse(List.of());
    trustedFrom =
        new ReplicationInfo(database)
            .status()
            .map(status -> status.end().offset())
            .orElse(Long.MAX_VALUE);
    out.accept(
        new StreamEvent.ColumnLayout(
            table,
            columns.stream()
                .map(stored -> stored.virtual() ? "" : stored.column().name())
                .toList()));
    return new Known(columns, new HashMap<>());
  }

  /**
   * Whether the table's stamps will show a statement that adds or drops partitions. They will not
   * if the ids cannot be read, or if a partition that it adds has gone again.
   */
  boolean isLeftToStamps(TableName table, String statement) {
    // The statement is in the binlog before its commit shows, and this waits for its lock.
    try {
      var unused = catalog.showCreate(table);
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException gone) {
      return false;
    }
    WriteCounters counters = new WriteCounters(database);
    counters.refreshIds();
    return !counters.id(table).isEmpty()
        && NEW_PARTITION
            .matcher(statement)
            .results()
            .noneMatch(added -> counters.id(table, added.group(1)).isEmpty());
  }

  private static String name(BinlogBuffer body) {
    String name = body.text(body.oneByte());
    body.skip(1);
    return name;
  }

  /**
   * The tables that a statement may have changed: those that it names or, if it writes rows, all of
   * a schema that it is in or names.
   */
  List<TableName> affectedBy(String schema, String statement, boolean writesRows) {
    List<TableName> affected =
        mentions.keySet().stream()
            .filter(
                table ->
                    requireNonNull(mentions.get(table)).matcher(statement).find()
                        || (writesRows
                            && (table.schema().equalsIgnoreCase(schema)
                                || mention(table.schema()).matcher(statement).find())))
            .toList();
    affected.forEach(known::remove);
    return affected;
  }
}
