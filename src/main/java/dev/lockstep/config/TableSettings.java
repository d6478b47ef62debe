package dev.lockstep.config;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.spec.AgeLimits;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.model.spec.Tolerance;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.model.spec.UserSql;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the {@code tables} of a config file. */
final class TableSettings {
  private static final Pattern WILDCARD = Pattern.compile("(?s)(.*\\.)?\\*");

  private TableSettings() {}

  static List<TableSpec> tables(ConfigNode setting) {
    if (setting.items().isEmpty()) {
      throw setting.error("the list is empty. Name a table, or a schema as public.*");
    }
    return setting.items().stream().map(TableSettings::table).toList();
  }

  static List<TableSpec> databases(ConfigNode.Section top, Endpoint source, Endpoint target) {
    for (String key : List.of("heartbeat", "bigquery")) {
      if (top.get(key).isPresent()) {
        throw top.require(key).error("it does not go with Redis. Take it out");
      }
    }
    List<TableSpec> specs =
        top.get("tables").map(TableSettings::tables).orElse(List.of(RedisTables.ALL));
    if (specs.stream().anyMatch(spec -> !spec.scope().transforms().equals(Transforms.NONE))) {
      throw top.require("tables")
          .error("Redis takes no expect, query, latest-by, servers or age. Take them out");
    }
    return top.get("tables")
        .orElse(top.require("source"))
        .parsed("", unused -> RedisTables.of(source, target, specs));
  }

  private static TableSpec table(ConfigNode setting) {
    if (!setting.isMap()) {
      return new TableSpec(setting.text(), null, Scope.WHOLE);
    }
    ConfigNode.Section table =
        setting.section(
            "source",
            "target",
            "key",
            "ignore",
            "columns",
            "rename",
            "where",
            "target-where",
            "soft-delete",
            "tolerance",
            "rel-tolerance",
            "exact-precision",
            "unordered",
            "expect",
            "target-expect",
            "query",
            "target-query",
            "latest-by",
            "servers",
            "target-servers",
            "update-column",
            "min-age",
            "max-age");
    String source = table.require("source").text();
    String target = table.get("target").map(ConfigNode::text).orElse(null);
    if (target != null && WILDCARD.matcher(source).matches() && !target.endsWith("*")) {
      throw table
          .require("target")
          .error("the source is a whole schema, so the target must be one too, as in copy.*");
    }
    Map<String, String> renames = new LinkedHashMap<>();
    table
        .get("rename")
        .ifPresent(given -> given.entries().forEach((from, to) -> renames.put(from, to.text())));
    Optional<String> where = table.get("where").map(ConfigNode::text);
    return new TableSpec(
        source,
        target,
        new Scope(
                names(table, "key"),
                names(table, "ignore"),
                names(table, "columns"),
                renames,
                false,
                new Filter(where.orElse(null), null),
                new Filter(
                    table.get("target-where").map(ConfigNode::text).or(() -> where).orElse(null),
                    null),
                ComparisonRules.of(
                        tolerance(table, "tolerance"),
                        tolerance(table, "rel-tolerance"),
                        names(table, "unordered"))
                    .withExactPrecision(
                        table.get("exact-precision").map(ConfigNode::flag).orElse(false)),
                new Transforms(
                    oneSide(table, ""),
                    oneSide(table, "target-"),
                    names(table, "latest-by"),
                    ages(table)))
            .deletedBy(table.get("soft-delete").map(ConfigNode::text).orElse(null)));
  }

  private static Transforms.OneSide oneSide(ConfigNode.Section table, String prefix) {
    Map<String, UserSql> expect = new LinkedHashMap<>();
    table
        .get(prefix + "expect")
        .map(ConfigNode::entries)
        .ifPresent(
            given ->
                given.forEach(
                    (column, sql) -> {
                      if (new ConfigNode.Section(sql, given).get(column).isEmpty()) {
                        throw sql.error(
                            "it has no SQL. Quote an expression that holds a comma or is NULL, as"
                                + " in {name: 'concat(a, b)'}");
                      }
                      expect.put(column, sql.sql());
                    }));
    return new Transforms.OneSide(
        table.get(prefix + "query").map(ConfigNode::sql).orElse(null),
        expect,
        names(table, prefix + "servers"));
  }

  private static @Nullable AgeLimits ages(ConfigNode.Section table) {
    if (Stream.of("update-column", "min-age", "max-age")
        .allMatch(key -> table.get(key).isEmpty())) {
      return null;
    }
    ConfigNode column = table.require("update-column");
    Duration min = table.get("min-age").map(ConfigNode::duration).orElse(null);
    Duration max = table.get("max-age").map(ConfigNode::duration).orElse(null);
    return column.parsed(column.text(), name -> AgeLimits.of(name, min, max));
  }

  /** As on the command line, or a map from columns to amounts. */
  private static Tolerance tolerance(ConfigNode.Section table, String key) {
    ConfigNode given = table.get(key).orElse(null);
    if (given == null || !given.isMap()) {
      return given == null ? Tolerance.NONE : given.parsed(given.text(), Tolerance::parse);
    }
    Tolerance all = Tolerance.NONE;
    for (Map.Entry<String, ConfigNode> entry : given.entries().entrySet()) {
      ConfigNode amount = entry.getValue();
      String column = entry.getKey().equals("*") ? null : entry.getKey();
      all = amount.parsed(amount.text(), text -> Tolerance.NONE.with(column, text)).over(all);
    }
    return all;
  }

  private static List<String> names(ConfigNode.Section table, String key) {
    return table.get(key).stream()
        .flatMap(list -> list.items().stream())
        .map(ConfigNode::text)
        .toList();
  }
}
