package dev.lockstep.connector.postgres;

import dev.lockstep.model.TableName;
import dev.lockstep.model.schema.Aspect;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.sql.connection.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads indexes, constraints and the like. Each query gives the components of a {@link
 * SchemaObject} in their order, with the parent last. What a partition has of its own gets its
 * bound as a trait.
 */
record PostgresObjects(Database database) {
  private static final String COLUMNS_OF =
      "ARRAY(SELECT attname::text FROM unnest(%s) WITH ORDINALITY AS k(num, place) JOIN"
          + " pg_attribute ON attrelid = %s AND attnum = num ORDER BY place)";

  /** A view has none. */
  private static final String PARTS =
      """
      , part AS (
        SELECT c.*, c.oid = wanted.oid AS root,
          CASE WHEN c.oid <> wanted.oid THEN pg_get_expr(relpartbound, c.oid) END AS bound
        FROM wanted, tree JOIN pg_class c ON c.oid = tree.oid
        WHERE relkind IN ('r', 'p') AND (relispartition OR c.oid = wanted.oid)),
      field AS (SELECT a.*, relacl FROM part JOIN pg_attribute a ON attrelid = part.oid WHERE root AND attnum > 0 AND NOT attisdropped)
      """;

  private static final String INDEXES =
      """
      SELECT CASE WHEN indisprimary THEN 'KEY' WHEN indisunique OR indisexclusion THEN 'UNIQUE' ELSE 'INDEX' END, x.relname,
        %s,
        ARRAY[bound, nullif(amname::text, 'btree'), CASE WHEN NOT indimmediate THEN 'deferrable' END,
          CASE WHEN (to_jsonb(i)->>'indnullsnotdistinct')::boolean THEN 'nulls not distinct' END],
        CASE WHEN indisexclusion THEN rule WHEN body !~ '^\\((("[^"]+"|\\w+)(, )?)+\\)( NULLS NOT DISTINCT)?$' THEN body ELSE '' END,
        CASE WHEN indisvalid THEN 'SOUND' ELSE 'INVALID' END,
        CASE WHEN indisexclusion THEN rule ELSE concat_ws(' ', nullif(amname::text, 'btree'), body, CASE WHEN NOT indimmediate THEN 'DEFERRABLE' END) END
      FROM part JOIN pg_index i ON indrelid = part.oid JOIN pg_class x ON x.oid = indexrelid JOIN pg_am m ON m.oid = x.relam,
        regexp_replace(substring(pg_get_indexdef(indexrelid) FROM ' USING \\w+ (\\(.*)$'), ' WITH \\([^)]*\\)', '') AS body,
        LATERAL (SELECT min(pg_get_constraintdef(k.oid)) FROM pg_constraint k WHERE conindid = indexrelid AND contype = 'x') AS excluding(rule)
      WHERE root OR NOT x.relispartition ORDER BY 2
      """
          .formatted(PostgresCatalog.INDEX_COLUMNS);

  /** A foreign key is enforced by triggers, which can be turned off. */
  private static final String CONSTRAINTS =
      """
      SELECT CASE contype WHEN 'f' THEN 'FOREIGN_KEY' ELSE 'CHECK' END, conname, %s,
        ARRAY[bound, 'on delete ' || (rules->>confdeltype::text), 'on update ' || (rules->>confupdtype::text),
          CASE WHEN condeferred THEN 'deferred' WHEN condeferrable THEN 'deferrable' END, CASE confmatchtype WHEN 'f' THEN 'match full' END,
          substring(pg_get_constraintdef(k.oid) FROM 'ON DELETE SET \\w+ (\\([^)]*\\))')],
        coalesce(pg_get_expr(conbin, conrelid), ''),
        CASE WHEN NOT coalesce((to_jsonb(k)->>'conenforced')::boolean, true) OR EXISTS (
            SELECT FROM pg_constraint own JOIN pg_trigger ON tgconstraint = own.oid WHERE k.oid IN (own.oid, own.conparentid) AND tgenabled IN ('D', 'R'))
          THEN 'DISABLED' WHEN convalidated THEN 'SOUND' ELSE 'NOT_VALIDATED' END,
        regexp_replace(pg_get_constraintdef(k.oid, true), '^(FOREIGN KEY|CHECK) | NOT (VALID|ENFORCED)$', '', 'g'), nspname, p.relname, %s
      FROM part JOIN pg_constraint k ON conrelid = part.oid LEFT JOIN pg_class p ON p.oid = confrelid LEFT JOIN pg_namespace s ON s.oid = p.relnamespace,
        jsonb_build_object('c', 'cascade', 'n', 'set null', 'd', 'set default') AS rules
      WHERE contype IN ('f', 'c') AND (conparentid = 0 OR (root AND part.relispartition)) AND (root OR conislocal) ORDER BY 2
      """
          .formatted(
              COLUMNS_OF.formatted("conkey", "conrelid"),
              COLUMNS_OF.formatted("confkey", "confrelid"));

  /** What a column's domains demand, and what only a partition does. */
  private static final String OTHER_CHECKS =
      """
      , layer(attname, type) AS (
        SELECT attname, atttypid FROM field WHERE atttypid >= 16384
        UNION SELECT attname, greatest(typbasetype, typelem) FROM layer JOIN pg_type t ON t.oid = type)
      SELECT 'CHECK', conname, ARRAY[attname::text], '{}'::text[], body, CASE WHEN convalidated THEN 'SOUND' ELSE 'NOT_VALIDATED' END, body
      FROM layer JOIN pg_constraint ON contypid = type AND conrelid = 0 AND contype = 'c', replace(pg_get_expr(conbin, conrelid), 'VALUE', quote_ident(attname)) AS body
      UNION ALL
      SELECT 'CHECK', owner, ARRAY[attname::text], ARRAY[bound], body, 'SOUND', body FROM (
        SELECT typname, attname, NULL FROM layer JOIN pg_type t ON t.oid = type WHERE typnotnull
        UNION ALL
        SELECT relname, own.attname, bound FROM part JOIN pg_attribute own ON own.attrelid = part.oid AND own.attnotnull
        JOIN field ON field.attname = own.attname AND NOT field.attnotnull) AS required(owner, attname, bound),
        concat(quote_ident(attname), ' IS NOT NULL') AS body
      """;

  private static final String STORAGE_AND_RULES =
      """
      SELECT 'TABLE', '', '{}'::text[], ARRAY[fact], '', 'SOUND', fact FROM part, LATERAL (
        SELECT concat_ws(' ', 'unlogged', bound) WHERE relpersistence = 'u' AND relkind = 'r'
        UNION ALL SELECT 'inherits ' || p.relname FROM pg_inherits JOIN pg_class p ON p.oid = inhparent WHERE inhrelid = part.oid AND NOT part.relispartition) AS facts(fact)
      UNION ALL
      SELECT 'TRIGGER', rulename, '{}', ARRAY['rule ' || ev_type::text], body, CASE WHEN ev_enabled IN ('D', 'R') THEN 'DISABLED' ELSE 'SOUND' END, body
      FROM part JOIN pg_rewrite r ON ev_class = part.oid, substring(pg_get_ruledef(r.oid) FROM '\\s(ON .*)') AS body
      """;

  private static final String DEFAULTS =
      PostgresSequences.FED_IN_WANTED
          + """
          SELECT CASE WHEN attgenerated = '' THEN 'DEFAULT' ELSE 'GENERATED' END, attname, ARRAY[attname::text], '{}'::text[], body, 'SOUND', body
          FROM field JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum,
            LATERAL (VALUES (coalesce(pg_get_expr(adbin, adrelid), typdefault))) AS v(body)
          WHERE body IS NOT NULL AND NOT EXISTS (SELECT FROM fed WHERE rel = attrelid AND num = attnum AND given AND direct)
          UNION ALL
          SELECT 'SEQUENCE', attname, ARRAY[attname::text], traits, '', 'SOUND', concat_ws(', ', seq::regclass::text, nullif(array_to_string(traits, ', '), ''))
          FROM field JOIN fed ON rel = attrelid AND num = attnum AND given AND direct JOIN pg_sequence ON seqrelid = seq,
            LATERAL (VALUES (ARRAY['by ' || nullif(seqincrement, 1), CASE WHEN seqcycle THEN 'cycling' END, CASE attidentity WHEN 'a' THEN 'always' END,
              CASE WHEN seqincrement > 0 AND seqmax < 2 ^ (8 * CASE WHEN attlen > 0 THEN attlen ELSE 8 END - 2) THEN 'up to ' || seqmax END,
              (SELECT 'shared by ' || count(*) FROM pg_depend JOIN pg_attrdef d ON d.oid = objid JOIN pg_class c ON c.oid = d.adrelid
               WHERE classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = seq AND NOT relispartition HAVING count(*) > 1)])) AS v(traits)
          """;

  private static final String TYPES =
      """
      SELECT 'TYPE', attname, ARRAY[attname::text], array_agg(enumlabel::text ORDER BY enumsortorder), '', 'SOUND',
        'enum(' || string_agg(quote_literal(enumlabel), ',' ORDER BY enumsortorder) || ')'
      FROM field JOIN pg_type t ON t.oid = atttypid JOIN pg_enum ON enumtypid IN (t.oid, typelem, typbasetype) GROUP BY attname
      UNION ALL
      SELECT 'COLLATION', attname, ARRAY[attname::text],
        ARRAY[CASE WHEN collisdeterministic AND atttypid::regtype::text !~ 'citext$' THEN 'exact' ELSE 'loose' END, lower(current_setting('server_encoding')),
          regexp_replace(lower(locale), '[-_]|\\.utf-?8$', '', 'g')],
        '', 'SOUND', concat_ws(' ', locale, nullif(current_setting('server_encoding'), 'UTF8'), CASE WHEN NOT collisdeterministic THEN 'nondeterministic' END)
      FROM field JOIN pg_collation o ON o.oid = attcollation, to_jsonb(o) AS c,
        (SELECT to_jsonb(db) FROM pg_database db WHERE datname = current_database()) AS db(d),
        LATERAL (VALUES (CASE WHEN o.oid = 100 THEN coalesce(d->>'datlocale', d->>'daticulocale', d->>'datcollate')
          ELSE coalesce(c->>'colllocale', c->>'colliculocale', c->>'collcollate') END)) AS v(locale)
      """;

  /**
   * One for each event, since other engines have no trigger for several. A trigger for replicas
   * alone does not fire for the application.
   */
  private static final String TRIGGERS =
      """
      SELECT 'TRIGGER', tgname, %s, ARRAY[event, timing, CASE WHEN tgtype & 1 = 0 THEN 'for each statement' END, bound,
          CASE WHEN tginitdeferred THEN 'deferred' END, CASE WHEN prosecdef THEN 'security definer' END] || proconfig,
        concat_ws(' ', substring(pg_get_triggerdef(t.oid) FROM ' WHEN (\\(.*\\)) EXECUTE '), quote_literal(encode(tgargs, 'escape')), prosrc),
        CASE WHEN EXISTS (SELECT FROM pg_trigger own WHERE t.oid IN (own.oid, own.tgparentid) AND tgenabled IN ('D', 'R')) THEN 'DISABLED' ELSE 'SOUND' END,
        concat(timing, ' ', event, substring(pg_get_triggerdef(t.oid, true) FROM '( WHEN \\(.*\\)) EXECUTE '), ': ', proname, '() ', prosrc)
      FROM part JOIN pg_trigger t ON tgrelid = part.oid JOIN pg_proc p ON p.oid = tgfoid
      JOIN (VALUES (4, 'insert'), (8, 'delete'), (16, 'update'), (32, 'truncate')) AS e(flag, event) ON tgtype & flag <> 0,
        LATERAL (VALUES (CASE WHEN tgtype & 2 <> 0 THEN 'before' ELSE 'after' END)) AS v(timing)
      WHERE NOT tgisinternal AND (root OR tgparentid = 0) ORDER BY 2
      """
          .formatted(COLUMNS_OF.formatted("tgattr::int2[]", "tgrelid"));

  private static final String PARTITIONS =
      """
      SELECT 'PARTITION', '', '{}'::text[], '{key}'::text[], pg_get_partkeydef(oid), 'SOUND', pg_get_partkeydef(oid) FROM part WHERE root AND relkind = 'p'
      UNION ALL
      SELECT 'PARTITION', part.relname, '{}', ARRAY[CASE WHEN NOT above.root THEN above.bound END, part.bound], coalesce(pg_get_partkeydef(part.oid), ''), 'SOUND', part.bound
      FROM part JOIN pg_inherits ON inhrelid = part.oid JOIN part above ON above.oid = inhparent
      """;

  private static final String POLICIES =
      """
      SELECT 'ROW_SECURITY', '', '{}'::text[], ARRAY[mode], '', 'SOUND', mode
      FROM part, LATERAL (VALUES (CASE WHEN relforcerowsecurity THEN 'forced' ELSE 'enabled' END)) AS v(mode) WHERE root AND relrowsecurity
      UNION ALL
      SELECT 'ROW_SECURITY', policyname, '{}', ARRAY[permissive, cmd, roles::text], body, 'SOUND', concat_ws(' ', permissive, 'FOR', cmd, 'TO', array_to_string(roles, ', '), body)
      FROM part JOIN pg_namespace s ON s.oid = relnamespace JOIN pg_policies ON schemaname = nspname AND tablename = relname,
        concat_ws(' ', 'USING (' || qual || ')', 'WITH CHECK (' || with_check || ')') AS body
      WHERE root
      """;

  /**
   * It takes a list of things and their ACLs. A superuser needs no grant, and only some privileges
   * matter to an application.
   */
  private static final String GRANTS =
      """
      SELECT 'GRANT', concat_ws(' on ', coalesce(rolname, 'PUBLIC'), thing), '{}'::text[], array_agg(DISTINCT privilege_type), '', 'SOUND', string_agg(DISTINCT privilege_type, ', ')
      FROM (%s) AS guarded(thing, acl), aclexplode(acl) LEFT JOIN pg_roles r ON r.oid = grantee
      WHERE rolsuper IS NOT TRUE AND rolname IS DISTINCT FROM 'pg_database_owner' AND privilege_type NOT IN ('REFERENCES', 'TRIGGER', 'MAINTAIN', 'CREATE') GROUP BY 2 ORDER BY 2
      """;

  private static final String TABLE_GRANTS =
      PostgresSequences.FED_IN_WANTED
          + GRANTS.formatted(
              """
              SELECT NULL, coalesce(relacl, acldefault('r', relowner)) FROM part WHERE root
              UNION ALL SELECT attname::text, attacl FROM field
              UNION ALL SELECT 'the sequence of ' || attname, coalesce(q.relacl, acldefault('s', relowner))
              FROM field JOIN fed ON rel = attrelid AND num = attnum AND given AND attidentity = '' JOIN pg_class q ON q.oid = seq
              """);

  /**
   * What an extension owns is left out, and so are triggers' functions, which go with their
   * triggers.
   */
  private static final String MEMBERS =
      PostgresSequences.FED_ANYWHERE
          + """
          , home AS (SELECT * FROM pg_namespace WHERE nspname = ?),
          relation AS (
            SELECT c.* FROM home JOIN pg_class c ON relnamespace = home.oid
            WHERE (relkind IN ('v', 'm') OR (relkind = 'S' AND c.oid NOT IN (SELECT seq FROM fed)))
              AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype IN ('e', 'i'))),
          routine AS (
            SELECT p.*, proname || '(' || replace(oidvectortypes(proargtypes), nspname || '.', '') || ')' AS signature FROM home JOIN pg_proc p ON pronamespace = home.oid
            WHERE prorettype <> 'trigger'::regtype AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype IN ('e', 'i')))
          """;

  private static final String VIEWS_AND_ROUTINES =
      """
      SELECT 'VIEW', relname::text, '{}'::text[], ARRAY[relkind::text] || reloptions, concat(pg_get_viewdef(oid), extras), CASE WHEN relispopulated THEN 'SOUND' ELSE 'NOT_POPULATED' END,
        concat(CASE relkind WHEN 'm' THEN 'materialized' END, pg_get_viewdef(oid, true), extras)
      FROM relation, LATERAL (
        SELECT string_agg(extra, '' ORDER BY extra COLLATE "C") FROM (
          SELECT concat(CASE WHEN indisunique THEN ' UNIQUE' END, ' INDEX', substring(pg_get_indexdef(indexrelid) FROM ' USING .*')) FROM pg_index WHERE indrelid = relation.oid AND indisvalid
          UNION ALL SELECT concat(' TRIGGER ', tgtype, ' ', prosrc) FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid WHERE tgrelid = relation.oid) AS own(extra)) AS v(extras)
      WHERE relkind <> 'S'
      UNION ALL
      SELECT 'SEQUENCE', relname, '{}', ARRAY['by ' || seqincrement], '', 'SOUND', 'by ' || seqincrement FROM relation JOIN pg_sequence ON seqrelid = relation.oid
      UNION ALL
      SELECT 'ROUTINE', signature, '{}', ARRAY[prokind::text], body, 'SOUND', body
      FROM routine, LATERAL (VALUES (CASE prokind WHEN 'a' THEN (SELECT concat_ws(' ', 'aggregate', aggtransfn, aggfinalfn, agginitval) FROM pg_aggregate WHERE aggfnoid = routine.oid)
        ELSE substring(pg_get_functiondef(oid) FROM '\\(.*') END)) AS v(body)
      """;

  private static final String SCHEMA_GRANTS =
      GRANTS.formatted(
          """
          SELECT NULL, coalesce(nspacl, acldefault('n', nspowner)) FROM home
          UNION ALL SELECT relname::text, coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner)) FROM relation
          UNION ALL SELECT signature, coalesce(proacl, acldefault('f', proowner)) FROM routine
          """);

  List<SchemaObject> of(TableName table) {
    return Stream.of(
            INDEXES,
            CONSTRAINTS,
            OTHER_CHECKS,
            STORAGE_AND_RULES,
            DEFAULTS,
            TYPES,
            TRIGGERS,
            PARTITIONS,
            POLICIES,
            TABLE_GRANTS)
        .flatMap(
            query ->
                database
                    .list(
                        PostgresCatalog.about(List.of(table), PARTS + query), PostgresObjects::read)
                    .stream())
        .toList();
  }

  List<SchemaObject> in(String schema) {
    return Stream.of(VIEWS_AND_ROUTINES, SCHEMA_GRANTS)
        .flatMap(
            query ->
                database
                    .list(
                        PostgresCatalog.about(List.of(), MEMBERS + query, schema),
                        PostgresObjects::read)
                    .stream())
        .toList();
  }

  private static SchemaObject read(ResultSet row) throws SQLException {
    Aspect aspect = Aspect.valueOf(row.getString(1));
    return new SchemaObject(
        aspect,
        row.getString(2),
        texts(row, 3),
        texts(row, 4),
        row.getString(5),
        aspect == Aspect.FOREIGN_KEY
            ? new SchemaObject.Parent(
                new TableName(row.getString(8), row.getString(9)), texts(row, 10))
            : null,
        SchemaObject.State.valueOf(row.getString(6)),
        StringUtils.normalizeSpace(row.getString(7)));
  }

  private static List<String> texts(ResultSet row, int column) throws SQLException {
    return Stream.of((Object[]) row.getArray(column).getArray())
        .filter(Objects::nonNull)
        .map(String.class::cast)
        .toList();
  }
}
