package dev.lockstep.connector.postgres;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes types from the catalog. */
final class TypeCatalog {
  private static final String OF_COLUMNS =
      "SELECT atttypid FROM wanted JOIN pg_attribute ON attrelid = wanted.oid WHERE attnum > 0";

  /** Every type that some types are made of, however deeply. */
  private static final String USED =
      """
      , used(type) AS (
        %s
        UNION SELECT part FROM used JOIN pg_type t ON t.oid = type, LATERAL (
          VALUES (typelem), (typbasetype)
          UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0) AS parts(part))
      SELECT t.oid, CASE typtype WHEN 'e' THEN 'anyenum' WHEN 'c' THEN 'record' ELSE format_type(t.oid, -1) END AS name, typbasetype, typtypmod,
        (SELECT e.oid FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid) AS element,
        ARRAY(SELECT concat_ws(' ', atttypid, atttypmod, attname) FROM pg_attribute
              WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) AS members
      FROM used JOIN pg_type t ON t.oid = type
      """;

  /** {@code base} and {@code element} are 0 unless it is a domain or an array. */
  private record Entry(String name, long base, int modifier, long element, List<String> members) {}

  private final Map<Long, Entry> entries = new HashMap<>();

  static TypeCatalog ofColumns(Database database, List<TableName> tables) {
    return new TypeCatalog(database, PostgresCatalog.about(tables, USED.formatted(OF_COLUMNS)));
  }

  static TypeCatalog ofTypes(Database database, List<String> oids) {
    return new TypeCatalog(
        database,
        PostgresCatalog.about(List.of(), USED.formatted("SELECT unnest(?::text[])::oid"), oids));
  }

  private TypeCatalog(Database database, Sql query) {
    database
        .list(
            query,
            row ->
                Map.entry(
                    row.getLong("oid"),
                    new Entry(
                        row.getString("name"),
                        row.getLong("typbasetype"),
                        row.getInt("typtypmod"),
                        row.getLong("element"),
                        Database.strings(row, "members"))))
        .forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
  }

  /** Domains, and one level of array, are followed down to the type that they are made of. */
  Type of(String declared, long oid, int modifier) {
    return of(declared, oid, modifier, false);
  }

  private Type of(String declared, long oid, int modifier, boolean array) {
    Entry entry = entries.get(oid);
    if (entry == null) {
      throw new LockstepException("a table was altered while it was described. Try again");
    }
    if (entry.base() != 0) {
      return of(declared, entry.base(), entry.modifier(), array);
    }
    if (entry.element() != 0 && !array) {
      return of(declared, entry.element(), modifier, true);
    }
    TypeMapping mapping = TypeMapping.named(entry.name());
    List<Type.Member> members =
        entry.members().stream()
            .map(member -> member.split(" ", 3))
            .map(
                parts ->
                    new Type.Member(
                        parts[2], of("", Long.parseLong(parts[0]), Integer.parseInt(parts[1]))))
            .toList();
    return new Type(
        declared,
        entry.name(),
        mapping.kind(),
        array,
        mapping.precision(modifier),
        mapping.size(entry.name(), modifier),
        members);
  }
}
