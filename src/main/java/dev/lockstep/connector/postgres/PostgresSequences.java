package dev.lockstep.connector.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.model.TableName;
import dev.lockstep.model.schema.Sequence;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Reads sequences, and moves them on. */
record PostgresSequences(Database database) {
  /**
   * Goes on from {@link PostgresCatalog#about} with {@code fed}: the columns that a sequence feeds,
   * by its default, its domain's, a function that its default or a trigger calls, an identity or
   * ownership. {@code given} is whether * an insert gets the value unasked. It takes a condition on
   * their tables' oids.
   */
  private static final String FED =
      """
            , called(name, rel, num, expression) AS (
        SELECT (regexp_matches(body, 'nextval\\(\\(''([^'']+)''::text\\)', 'g'))[1], adrelid, adnum, body
        FROM pg_attrdef, pg_get_expr(adbin, adrelid) AS body WHERE adrelid %1$s
        UNION ALL
        SELECT (regexp_matches(prosrc, 'nextval *\\( *''([^'']+)''', 'gi'))[1], adrelid, adnum, 'a function' FROM pg_attrdef d
        JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid AND refclassid = 'pg_proc'::regclass
        JOIN pg_proc p ON p.oid = refobjid WHERE adrelid %1$s
        UNION ALL
        SELECT found[2], tgrelid, attnum, NULL FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
        CROSS JOIN regexp_matches(prosrc, 'new\\."?(\\w+)"? *:?= *nextval *\\( *''([^'']+)''[^)]*\\) *;', 'gi') AS found
        JOIN pg_attribute ON attrelid = tgrelid AND lower(attname) = lower(found[1]) WHERE NOT tgisinternal AND tgrelid %1$s),
      drawn(seq, rel, num, expression) AS (
        SELECT refobjid, adrelid, adnum, pg_get_expr(adbin, adrelid) FROM pg_attrdef d
        JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid AND refclassid = 'pg_class'::regclass WHERE adrelid %1$s
        UNION ALL
                SELECT q.oid, rel, num, expression FROM called JOIN pg_class q ON q.relname = btrim(regexp_replace(name, '^.*\\.', ''), '"')
        JOIN pg_namespace s ON s.oid = q.relnamespace WHERE name IN (q.oid::regclass::text, format('%%I.%%I', nspname, relname))
        UNION ALL
        SELECT refobjid, attrelid, attnum, typdefault FROM pg_type t
        JOIN pg_depend ON classid = 'pg_type'::regclass AND objid = t.oid AND refclassid = 'pg_class'::regclass
        JOIN pg_attribute ON atttypid = t.oid AND NOT atthasdef WHERE typtype = 'd' AND attrelid %1$s
        UNION ALL
        SELECT objid, refobjid, refobjsubid, CASE deptype WHEN 'i' THEN 'nextval()' END FROM pg_depend
        WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND refobjsubid > 0 AND deptype IN ('a', 'i') AND refobjid %1$s),
      fed AS (
        SELECT seq, rel, num, bool_or(expression IS NOT NULL) AS given,
          bool_and(coalesce(expression ~ '^\\(?nextval\\(.*\\)(::\\w+)?$' AND regexp_replace(expression, '''.*''', '') !~ '[-+*/%%|,]', true)) AS direct
        FROM drawn JOIN pg_sequence ON seqrelid = seq JOIN pg_class c ON c.oid = rel
        WHERE relkind IN ('r', 'p') AND (NOT relispartition OR c.oid IN (SELECT oid FROM wanted)) GROUP BY 1, 2, 3)
      """;

  static final String FED_ANYWHERE = FED.formatted("> 0");
  static final String FED_IN_WANTED = FED.formatted("= ANY(ARRAY(SELECT oid FROM wanted))");

  private static final String FEEDS =
      FED_ANYWHERE
          + """
          SELECT qs.nspname AS schema, q.relname AS name, ts.nspname, t.relname, attname, direct AND typcategory = 'N' AS direct,
            has_sequence_privilege(seq, 'SELECT') AND has_schema_privilege(qs.oid, 'USAGE') AS readable,
            (t.reltuples > 100000 OR t.relkind = 'p') AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = rel AND indkey[0] = num AND indisvalid) AS needs_scan,
            CASE WHEN NOT direct THEN 0 WHEN 'int2'::regtype IN (atttypid, typbasetype) THEN 15 WHEN 'int4'::regtype IN (atttypid, typbasetype) THEN 31 END AS bits
          FROM fed JOIN pg_class q ON q.oid = seq JOIN pg_namespace qs ON qs.oid = q.relnamespace
          JOIN pg_class t ON t.oid = rel JOIN pg_namespace ts ON ts.oid = t.relnamespace
          JOIN pg_attribute ON attrelid = rel AND attnum = num JOIN pg_type y ON y.oid = atttypid
          WHERE seq IN (SELECT seq FROM fed JOIN wanted ON wanted.oid = rel) ORDER BY 1, 2, 3, 4, 5
          """;

  /** {@code bits} are those of a column that is narrower than a sequence can be, or else 0. */
  private record Use(TableName sequence, Sequence.Feed feed, boolean readable, int bits) {}

  List<Sequence> feeding(List<TableName> tables) {
    return database
        .list(
            PostgresCatalog.about(tables, FEEDS),
            row ->
                new Use(
                    new TableName(row.getString("schema"), row.getString("name")),
                    new Sequence.Feed(
                        new TableName(row.getString("nspname"), row.getString("relname")),
                        row.getString("attname"),
                        row.getBoolean("direct"),
                        row.getBoolean("needs_scan")),
                    row.getBoolean("readable"),
                    row.getInt("bits")))
        .stream()
        .collect(groupingBy(Use::sequence, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(
            uses ->
                new Sequence(
                    uses.get(0).sequence(),
                    uses.stream().map(Use::feed).toList(),
                    uses.get(0).readable()
                        ? counter(
                            uses.get(0).sequence(),
                            uses.stream()
                                .mapToInt(Use::bits)
                                .filter(bits -> bits > 0)
                                .min()
                                .orElse(Long.SIZE - 1))
                        : null))
        .toList();
  }

  /** The last value is the end of the newest cache that a session has taken. */
  private Sequence.Counter counter(TableName sequence, int bits) {
    return database.one(
        Sql.of(
            "SELECT last_value, is_called, p.* FROM "
                + Sql.quote(sequence)
                + " s JOIN pg_sequence p ON seqrelid = s.tableoid"),
        row -> {
          BigInteger value = BigInteger.valueOf(row.getLong("last_value"));
          BigInteger step = BigInteger.valueOf(row.getLong("seqincrement"));
          BigInteger first = BigInteger.valueOf(row.getLong("seqstart"));
          BigInteger limit = BigInteger.TWO.pow(bits);
          BigInteger next = row.getBoolean("is_called") ? value.add(step) : value;
          return new Sequence.Counter(
              step.signum() > 0 ? first.min(value) : first.max(value),
              next.equals(first) ? null : next.subtract(step),
              next,
              step,
              step.signum() > 0
                  ? BigInteger.valueOf(row.getLong("seqmax")).min(limit.subtract(BigInteger.ONE))
                  : BigInteger.valueOf(row.getLong("seqmin")).max(limit.negate()),
              row.getBoolean("seqcycle"));
        });
  }

  /** Sessions give up the values in their caches only if the sequence is altered. */
  List<String> advance(Sequence sequence, BigInteger next) {
    BigInteger step = requireNonNull(sequence.counter()).step();
    String name = Sql.quote(sequence.name());
    long cache =
        database.one(
            Sql.of("SELECT seqcache FROM pg_sequence WHERE seqrelid = ?::regclass", name),
            row -> row.getLong(1));
    String move =
        "SELECT setval(tableoid::regclass, %s) FROM %s WHERE last_value %s %1$s OR (last_value = %1$s AND NOT is_called)"
            .formatted(next.subtract(step), name, step.signum() > 0 ? "<" : ">");
    return cache > 1 ? List.of("ALTER SEQUENCE " + name + " CACHE " + cache, move) : List.of(move);
  }
}
