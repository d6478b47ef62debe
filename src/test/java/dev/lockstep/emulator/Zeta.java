package dev.lockstep.emulator;

import static java.util.stream.Collectors.joining;

import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.zetasql.Analyzer;
import com.google.zetasql.AnalyzerOptions;
import com.google.zetasql.EvaluatorTableModifyResponse;
import com.google.zetasql.LanguageOptions;
import com.google.zetasql.PreparedModify;
import com.google.zetasql.PreparedQuery;
import com.google.zetasql.SimpleCatalog;
import com.google.zetasql.SimpleColumn;
import com.google.zetasql.SimpleTable;
import com.google.zetasql.SqlException;
import com.google.zetasql.TableContent;
import com.google.zetasql.Value;
import com.google.zetasql.ZetaSQLBuiltinFunctionOptions;
import com.google.zetasql.ZetaSQLOptions.LanguageFeature;
import com.google.zetasql.ZetaSQLOptions.ProductMode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ZetaSQL, set to behave as BigQuery does. A request and a result each hold 4 MiB at most. */
final class Zeta {
  /** Rows, and the fields that they have. */
  record Rows(List<TableFieldSchema> fields, List<List<Value>> rows) {}

  private static final Pattern UNLIKE_BIGQUERY =
      Pattern.compile(
          "TIMESTAMP_(NANOS|PICOS|PRECISION)|ARRAY_(EQUALITY|ORDERING)|GROUP_BY_(ARRAY|STRUCT)");
  private static final Pattern NOT_RUNNABLE = Pattern.compile("KLL_QUANTILES|ST_ASBINARY");
  private static final AnalyzerOptions OPTIONS = new AnalyzerOptions();
  private static final SimpleCatalog CATALOG = new SimpleCatalog("bigquery");

  static {
    LanguageOptions language = new LanguageOptions().enableMaximumLanguageFeatures();
    Set<LanguageFeature> features =
        new HashSet<>(language.serialize().getEnabledLanguageFeaturesList());
    features.removeIf(feature -> UNLIKE_BIGQUERY.matcher(feature.name()).find());
    features.addAll(
        List.of(
            LanguageFeature.FEATURE_ANNOTATION_FRAMEWORK,
            LanguageFeature.FEATURE_COLLATION_SUPPORT,
            LanguageFeature.FEATURE_RANGE_TYPE,
            LanguageFeature.FEATURE_INTERVAL_TYPE,
            LanguageFeature.FEATURE_JSON_TYPE));
    language.setEnabledLanguageFeatures(features);
    language.setProductMode(ProductMode.PRODUCT_EXTERNAL);
    language.setSupportsAllStatementKinds();
    OPTIONS.setLanguageOptions(language);
    OPTIONS.setDefaultTimezone("UTC");
    CATALOG.addZetaSQLFunctionsAndTypes(new ZetaSQLBuiltinFunctionOptions(language));
  }

  private Zeta() {}

  static Rows query(String sql, Map<String, Rows> tables) {
    return over(
        tables,
        contents -> {
          try (PreparedQuery query =
              PreparedQuery.builder()
                  .setSql(collated(sql, tables))
                  .setAnalyzerOptions(OPTIONS)
                  .setCatalog(CATALOG)
                  .setTablesContents(contents)
                  .prepare()) {
            return new Rows(
                query.getColumns().stream()
                    .map(
                        column ->
                            Values.field(column.getName().replace('$', 'f'), column.getType()))
                    .toList(),
                List.copyOf(query.execute(Map.of()).getTableData()));
          }
        });
  }

  /** The rows that a statement inserts, or leaves in place of those that it updates. */
  static List<List<Value>> modify(String sql, Map<String, Rows> tables) {
    return over(
        tables,
        contents -> {
          try (PreparedModify statement =
              PreparedModify.builder()
                  .setSql(collated(sql, tables))
                  .setAnalyzerOptions(OPTIONS)
                  .setCatalog(CATALOG)
                  .setTablesContents(contents)
                  .prepare()) {
            return statement.execute(Map.of()).getContent().stream()
                .<List<Value>>map(EvaluatorTableModifyResponse.Row::getContent)
                .toList();
          }
        });
  }

  /** Fails if a statement is not valid. Returns the fields of a query that can be run here. */
  static List<TableFieldSchema> analyze(String sql, Map<String, Rows> tables) {
    Map<String, Rows> empty = new HashMap<>(tables);
    empty.replaceAll((name, table) -> new Rows(table.fields(), List.of()));

    // The analyzer alone knows functions that cannot be run here, but cannot send back a deep tree.
    if (sql.startsWith("SELECT") && !NOT_RUNNABLE.matcher(sql).find()) {
      return query(sql, empty).fields();
    }
    var unused = over(empty, contents -> Analyzer.analyzeStatement(sql, OPTIONS, CATALOG));
    return List.of();
  }

  /**
   * A catalog's column cannot be given a collation, so a query gives it where a table is read. The
   * limit keeps the engine from pushing a filter into a scan, where it would lose its collation.
   */
  private static String collated(String sql, Map<String, Rows> tables) {
    if (tables.values().stream()
        .flatMap(table -> table.fields().stream())
        .allMatch(field -> field.getCollation() == null)) {
      return sql;
    }
    String written = sql;
    for (Map.Entry<String, Rows> table : tables.entrySet()) {
      String columns =
          table.getValue().fields().stream()
              .map(
                  field ->
                      field.getCollation() == null
                          ? "`" + field.getName() + "`"
                          : "COLLATE(`%s`, '%s') AS `%1$s`"
                              .formatted(field.getName(), field.getCollation()))
              .collect(joining(", "));
      String name = "`" + table.getKey() + "`";
      written =
          written.replaceAll(
              "(?<=FROM |JOIN )(?<!DELETE FROM )" + Pattern.quote(name),
              Matcher.quoteReplacement(
                  "(SELECT %s FROM %s LIMIT %d)".formatted(columns, name, Integer.MAX_VALUE)));
    }
    return written;
  }

  private static synchronized <T> T over(
      Map<String, Rows> tables, Function<Map<String, TableContent>, T> work) {
    Map<String, TableContent> contents = new HashMap<>();
    tables.forEach(
        (name, table) -> {
          CATALOG.addSimpleTable(
              new SimpleTable(
                  name,
                  table.fields().stream()
                      .map(field -> new SimpleColumn(name, field.getName(), Values.type(field)))
                      .toList()));
          contents.put(name, TableContent.create(table.rows()));
        });
    try {
      return work.apply(contents);
    } catch (SqlException invalid) {
      throw new Refusal(400, "invalidQuery", invalid.getMessage());
    } finally {
      tables.keySet().forEach(CATALOG::removeSimpleTable);
    }
  }
}
