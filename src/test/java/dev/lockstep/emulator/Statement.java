package dev.lockstep.emulator;

import static java.util.stream.Collectors.joining;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableReference;
import com.google.zetasql.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * One statement, with what ZetaSQL lacks worked out: views, time travel, collations, required
 * filters and bills.
 */
final class Statement {
  private static final Pattern TABLE =
      Pattern.compile(
          "`([\\w-]+\\.\\w+\\.[^`]+)`((?: AS (?:\\w+|`[^`]+`))?)(?: FOR SYSTEM_TIME AS OF"
              + " TIMESTAMP_MICROS\\((\\d+)\\))?");
  private static final Pattern REMOVAL =
      Pattern.compile("(?:DELETE FROM|UPDATE) (`[^`]+`(?: AS \\w+)?)");
  private static final Pattern CLAUSE =
      Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|`[^`]*`|[()]|\\bWHERE\\b|\\bFROM\\b");
  private static final Pattern MERGE =
      Pattern.compile(
          "(?s)MERGE (`[^`]+`) USING \\((.*)\\) ON FALSE\\s+WHEN NOT MATCHED THEN INSERT"
              + " ROW\\s+WHEN NOT MATCHED BY SOURCE AND (.*) THEN DELETE");
  private static final Pattern QUANTILE =
      Pattern.compile("KLL_QUANTILES\\.EXTRACT_POINT_(\\w+)\\(([^,]+), ([\\d.]+)\\)");
  private static final int MAX_CHARS = 1 << 20;

  private final Function<String, Stored> catalog;
  private final Map<Stored, List<List<Value>>> uncommitted;
  private final Map<String, Zeta.Rows> read = new HashMap<>();
  private final Set<Stored> tables = new LinkedHashSet<>();
  private final Map<Stored, Long> moments = new HashMap<>();
  private final String sql;

  Statement(
      String written,
      Function<String, Stored> catalog,
      Map<Stored, List<List<Value>>> uncommitted) {
    if (written.length() > MAX_CHARS) {
      throw Refusal.invalid("The query is too large");
    }
    this.catalog = catalog;
    this.uncommitted = uncommitted;
    this.sql = expand(written.strip());
    tables.forEach(this::requireFilter);
  }

  private String expand(String text) {
    return TABLE
        .matcher(text)
        .replaceAll(
            found -> {
              Stored table = catalog.apply(found.group(1));
              if (table.definition.getView() != null) {
                if (found.group(3) != null) {
                  throw Refusal.invalid("FOR SYSTEM_TIME AS OF cannot be used with a view");
                }
                return Matcher.quoteReplacement(
                    "(" + expand(table.definition.getView().getQuery()) + ")" + found.group(2));
              }
              String name = found.group(1) + (found.group(3) == null ? "" : "@" + found.group(3));
              long moment =
                  found.group(3) == null ? Long.MAX_VALUE : Long.parseLong(found.group(3));
              if (moments.computeIfAbsent(table, first -> moment) != moment) {
                throw new Refusal(
                    400,
                    "invalidQuery",
                    "A statement cannot reference the table %s at more than one point in time"
                        .formatted(found.group(1)));
              }
              tables.add(table);
              read.put(
                  name,
                  new Zeta.Rows(
                      table.fieldsAt(moment),
                      found.group(3) == null
                          ? uncommitted.getOrDefault(table, table.rows())
                          : table.rowsAt(moment)));
              return Matcher.quoteReplacement("`" + name + "`" + found.group(2));
            });
  }

  /** A filter counts if it compares the column, or a name that a view gives it, with a constant. */
  private void requireFilter(Stored table) {
    Table definition = table.definition;
    if (Boolean.TRUE.equals(definition.getRequirePartitionFilter()) && !sql.startsWith("INSERT")) {
      String column = definition.getTimePartitioning().getField();
      String names =
          Stream.concat(
                  Stream.of(column),
                  Pattern.compile("\\b" + column + " AS (\\w+)")
                      .matcher(sql)
                      .results()
                      .map(alias -> alias.group(1)))
              .collect(joining("|"));
      if (!Pattern.compile("\\b(" + names + ")`? *(>=|>|=|<) *(DATE|TIMESTAMP|DATETIME)? *'")
          .matcher(sql)
          .find()) {
        throw new Refusal(
            400,
            "invalidQuery",
            "Cannot query over table '%s' without a filter over column(s) '%s' that can be used for partition elimination"
                .formatted(Stored.name(definition.getTableReference()), column));
      }
    }
  }

  List<TableReference> tables() {
    return tables.stream().map(table -> table.definition.getTableReference()).toList();
  }

  /** Row access policies hide a query's bytes, both those processed and those billed. */
  boolean isGuarded() {
    return tables.stream().anyMatch(table -> table.guarded);
  }

  /**
   * The whole of every column that the statement names, and of every column of a table whose rows
   * it changes. A table that it only adds to is not read.
   */
  long bytes() {
    long bytes = 0;
    for (Stored table : tables) {
      boolean written = !sql.startsWith("SELECT") && table == tables.iterator().next();
      boolean added = written && sql.startsWith("INSERT");
      if (added
          && StringUtils.countMatches(
                  sql, "`" + Stored.name(table.definition.getTableReference()) + "`")
              == 1) {
        continue;
      }
      for (int i = 0; i < table.fields().size(); i++) {
        int column = i;
        if ((written && !added)
            || Pattern.compile(
                    "(?<!AS )\\b" + Pattern.quote(table.fields().get(i).getName()) + "\\b")
                .matcher(sql)
                .find()) {
          bytes += table.rows().stream().mapToLong(row -> Values.bytes(row.get(column))).sum();
        }
      }
    }
    return bytes;
  }

  List<TableFieldSchema> analyze() {
    return Zeta.analyze(sql, read);
  }

  /** What it writes is left among the uncommitted rows. */
  Zeta.Rows run() {
    if (sql.startsWith("SELECT")) {
      // ZetaSQL cannot read a sketch, so here one is a JSON object of its quantiles.
      Zeta.Rows result =
          Zeta.query(
              QUANTILE
                  .matcher(sql)
                  .replaceAll("CAST(JSON_VALUE(CAST($2 AS STRING), '\\$.\"$3\"') AS $1)"),
              read);
      // The service has time travel by the clock that stamps its writes.
      return sql.equals("SELECT UNIX_MICROS(CURRENT_TIMESTAMP())")
          ? new Zeta.Rows(result.fields(), List.of(List.of(Value.createInt64Value(Stored.now()))))
          : result;
    }
    if (tables.isEmpty()) {
      return Zeta.query(sql, read);
    }
    Stored table = tables.iterator().next();
    if (table.unchangeable != null && !sql.startsWith("INSERT")) {
      throw table.unchangeable;
    }
    uncommitted.put(table, rowsAfter(uncommitted.getOrDefault(table, table.rows())));
    return new Zeta.Rows(List.<TableFieldSchema>of(), List.of());
  }

  /** ZetaSQL does not run MERGE, nor tell which rows go, so those that stay are queried. */
  private List<List<Value>> rowsAfter(List<List<Value>> before) {
    Matcher removal = REMOVAL.matcher(sql);
    Matcher merge = MERGE.matcher(sql);
    List<List<Value>> rows =
        new ArrayList<>(
            removal.lookingAt()
                ? failing(removal.group(1), conditionAfter(removal.end()))
                : merge.matches() ? failing(merge.group(1), merge.group(3)) : before);
    if (!sql.startsWith("DELETE")) {
      rows.addAll(
          merge.matches() ? Zeta.query(merge.group(2), read).rows() : Zeta.modify(sql, read));
    }
    return rows;
  }

  /** The statement's own condition, and not that of a subquery. */
  private String conditionAfter(int from) {
    int depth = 0;
    for (Matcher found = CLAUSE.matcher(sql).region(from, sql.length()); found.find(); ) {
      depth += found.group().equals("(") ? 1 : found.group().equals(")") ? -1 : 0;
      if (depth == 0 && found.group().equals("WHERE")) {
        return sql.substring(found.end());
      }
      if (depth == 0 && found.group().equals("FROM")) {
        throw Refusal.invalid("The emulator runs no UPDATE with a FROM clause");
      }
    }
    throw new Refusal(400, "invalidQuery", "UPDATE and DELETE must have a WHERE clause");
  }

  private List<List<Value>> failing(String table, String condition) {
    return Zeta.query(
            "SELECT * FROM %s WHERE NOT IFNULL((%s), FALSE)".formatted(table, condition), read)
        .rows();
  }
}
