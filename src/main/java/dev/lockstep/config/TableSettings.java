package dev.lockstep.config;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.model.spec.Tolerance;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the {@code tables} of a config file. */
final class TableSettings {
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
            "unordered");
    String source = table.require("source").text();
    String target = table.get("target").map(ConfigNode::text).orElse(null);
    if (target != null && source.endsWith("*") && !target.endsWith("*")) {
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
                        table.get("exact-precision").map(ConfigNode::flag).orElse(false)))
            .deletedBy(table.get("soft-delete").map(ConfigNode::text).orElse(null)));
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
