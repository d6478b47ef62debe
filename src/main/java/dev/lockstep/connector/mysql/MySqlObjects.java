package dev.lockstep.connector.mysql;

import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.model.TableName;
import dev.lockstep.model.schema.Aspect;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Reads indexes, constraints and the like. */
record MySqlObjects(Database database, MySqlCatalog catalog) {
  private static final String TRIGGERS =
      "SELECT trigger_name, lower(event_manipulation), lower(action_timing), action_statement FROM"
          + " information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?"
          + " ORDER BY action_order";

  private static final String TABLE_GRANTS =
      """
      SELECT grantee, privilege_type FROM information_schema.table_privileges WHERE table_schema = ? AND table_name = ?
      UNION ALL
      SELECT CONCAT(grantee, ' on ', column_name), privilege_type FROM information_schema.column_privileges WHERE table_schema = ? AND table_name = ?
      """;

  private static final String SCHEMA_GRANTS =
      "SELECT grantee, privilege_type FROM information_schema.schema_privileges WHERE ? LIKE"
          + " table_schema";

  private static final String VIEWS =
      "SELECT table_name, CONCAT(security_type, ' CHECK ', check_option), view_definition FROM"
          + " information_schema.views WHERE table_schema = ? ORDER BY 1";

  private static final String ROUTINES =
      """
      SELECT routine_name, CONCAT_WS(' ', routine_type, dtd_identifier, (
          SELECT GROUP_CONCAT(p.parameter_mode, ' ', p.dtd_identifier ORDER BY p.ordinal_position) FROM information_schema.parameters p
          WHERE p.specific_schema = r.routine_schema AND p.specific_name = r.specific_name AND p.routine_type = r.routine_type)), routine_definition
            FROM information_schema.routines r WHERE routine_schema = ?
      UNION ALL
      SELECT event_name, CONCAT_WS(' ', 'EVENT', interval_value, interval_field), event_definition FROM information_schema.events WHERE event_schema = ?
      ORDER BY 1
      """;

  List<SchemaObject> of(TableName table) {
    MySqlCatalog.Table found = catalog.table(table).orElse(null);
    if (found == null || found.definition().isEmpty()) {
      return List.of();
    }
    List<SchemaObject> objects =
        new ArrayList<>(new CreateTable(table, found.definition()).objects());
    for (MySqlCatalog.Stored stored : catalog.columns(table, found)) {
      String name = stored.column().name();
      String collation = stored.column().collation();
      if (collation != null) {
        String charset = TypeMapping.charsetOf(collation).replaceFirst("^utf8$", "utf8mb3");
        objects.add(
            SchemaObject.of(
                Aspect.COLLATION,
                name,
                List.of(name),
                List.of(
                    collation.endsWith("_ci") ? "loose" : SchemaObject.EXACT, charset, collation),
                "",
                collation));
      }
    }
    objects.addAll(
        !Grants.include(database, "TRIGGER", table)
            ? List.of(SchemaObject.hidden(Aspect.TRIGGER, "hidden from an account without TRIGGER"))
            : database.list(
                Sql.of(TRIGGERS, table.schema(), table.name()),
                row ->
                    SchemaObject.of(
                        Aspect.TRIGGER,
                        row.getString(1),
                        List.of(),
                        List.of(row.getString(2), row.getString(3)),
                        row.getString(4),
                        row.getString(3)
                            + " "
                            + row.getString(2)
                            + ": "
                            + StringUtils.normalizeSpace(row.getString(4)))));
    objects.addAll(
        grants(Sql.of(TABLE_GRANTS, table.schema(), table.name(), table.schema(), table.name())));
    return objects;
  }

  List<SchemaObject> in(String schema) {
    List<SchemaObject> objects = new ArrayList<>(grants(Sql.of(SCHEMA_GRANTS, schema)));
    objects.addAll(withBodies(Aspect.VIEW, Sql.of(VIEWS, schema), "SHOW VIEW"));
    objects.addAll(
        Grants.include(database, "SELECT|SHOW_ROUTINE", new TableName("mysql", "proc"))
            ? withBodies(Aspect.ROUTINE, Sql.of(ROUTINES, schema, schema), "SELECT on *.*")
            : List.of(
                SchemaObject.hidden(
                    Aspect.ROUTINE, "hidden from an account without SELECT on *.*")));
    return objects;
  }

  /** Each row has a name, a trait and a body, which is empty without the privilege. */
  private List<SchemaObject> withBodies(Aspect aspect, Sql query, String privilege) {
    return database.list(
        query,
        row ->
            StringUtils.isEmpty(row.getString(3))
                ? SchemaObject.hidden(aspect, "hidden from an account without " + privilege)
                : SchemaObject.of(
                    aspect,
                    row.getString(1),
                    List.of(),
                    List.of(row.getString(2)),
                    row.getString(3),
                    row.getString(2) + ": " + StringUtils.normalizeSpace(row.getString(3))));
  }

  private List<SchemaObject> grants(Sql query) {
    if (!Grants.coverWholeSchema(database, "mysql")) {
      return List.of(
          SchemaObject.hidden(Aspect.GRANT, "hidden from an account without SELECT on *.*"));
    }
    return database.list(query, row -> Map.entry(row.getString(1), row.getString(2))).stream()
        .sorted(Map.Entry.comparingByValue())
        .collect(
            groupingBy(
                Map.Entry::getKey,
                TreeMap::new,
                Collectors.mapping(Map.Entry::getValue, Collectors.toList())))
        .entrySet()
        .stream()
        .map(
            grant ->
                SchemaObject.of(
                    Aspect.GRANT,
                    grant.getKey(),
                    List.of(),
                    grant.getValue(),
                    "",
                    String.join(", ", grant.getValue())))
        .toList();
  }
}
