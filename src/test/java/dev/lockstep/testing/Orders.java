package dev.lockstep.testing;

/** The table of eight columns on which speed and load are measured, under several keys. */
public enum Orders {
  BIGINT("bigint", "n"),
  UUID("uuid", "md5(n::text)::uuid"),
  SPARSE("bigint", "n * n"),
  /** Nearly all the keys lie in a millionth of their span. */
  SKEWED("bigint", "CASE WHEN n % 100 = 0 THEN n * 1000000007 ELSE -n END"),
  TEXT("text", "md5(n::text) || '@example.com'"),
  /** Each of seven tenants has rows on every page. */
  COMPOSITE("bigint", "n");

  private final String type;
  private final String value;

  Orders(String type, String value) {
    this.type = type;
    this.value = value;
  }

  /** The same rows on either engine. MySQL takes only {@link #BIGINT}. */
  public void create(Scratch database, String table, long rows) {
    if (database.engine().isMySqlLike()) {
      database.execute(
          "SET sql_log_bin = 0, cte_max_recursion_depth = 1000000",
          """
          CREATE TABLE %s (id bigint PRIMARY KEY, quantity int, amount decimal(12, 2),
            code varchar(20), note text, at datetime(6), paid boolean, score double)\
          """
              .formatted(table));
      for (long from = 1; from <= rows; from += 100_000) {
        database.execute(
            "SET sql_log_bin = 0, cte_max_recursion_depth = 1000000",
            """
            INSERT INTO %s WITH RECURSIVE s (n) AS (
              SELECT %d UNION ALL SELECT n + 1 FROM s WHERE n < %d)
            SELECT n, n %% 1000, n %% 100000 / 100, CONCAT('code-', n %% 9973), MD5(n),
              TIMESTAMP '2026-01-01 00:00:00' + INTERVAL n * 1000001 MICROSECOND, n %% 2 = 0, n / 7e0
            FROM s\
            """
                .formatted(table, from, Math.min(rows, from + 99_999)));
      }
      database.execute("ANALYZE TABLE " + table);
      return;
    }
    database.execute(
        """
        CREATE TABLE %s (id %s NOT NULL, quantity int NOT NULL, amount numeric(12, 2),
          code varchar(20), note text, at timestamp(6), paid boolean, score float8);
        INSERT INTO %1$s SELECT %s, n %% %d, n %% 100000 / 100.0, 'code-' || n %% 9973, md5(n::text),
          timestamp '2026-01-01' + n * interval '1.000001 s', n %% 2 = 0, n / 7::float8
        FROM generate_series(1::bigint, %d) n;
        ALTER TABLE %1$s ADD PRIMARY KEY (%s)\
        """
            .formatted(table, type, value, this == COMPOSITE ? 7 : 1000, rows, key()),
        "VACUUM (FREEZE, ANALYZE) " + table);
  }

  public String key() {
    return this == COMPOSITE ? "quantity, id" : "id";
  }

  /** Changes one row in so many, evenly through the table. An opposite {@code by} undoes it. */
  public static void change(Scratch database, String table, long oneIn, int by) {
    database.execute(
        "UPDATE %s SET amount = amount + %d WHERE mod(round(score * 7)%s, %d) = %d"
            .formatted(
                table, by, database.engine().isMySqlLike() ? "" : "::bigint", oneIn, oneIn / 2),
        database.engine().isMySqlLike() ? "SELECT 1" : "VACUUM " + table);
  }

  /** The table rows and index entries that a server has read, once its other clients have left. */
  public static long scanned(Scratch database) {
    if (database.engine().isMySqlLike()) {
      return Long.parseLong(
          database
              .query("SELECT count FROM information_schema.innodb_metrics WHERE name = 'dml_reads'")
              .get(0));
    }
    Waiting.until(
        "the clients have left",
        () ->
            database
                .query(
                    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <>"
                        + " pg_backend_pid() AND backend_type <> 'autovacuum worker'")
                .isEmpty());
    if (Servers.POSTGRES_MAJOR < 15) {
      // Its counts come through a collector, whose file may be half a second old.
      database.execute("SELECT pg_sleep(0.6)");
    }
    return Long.parseLong(
        database
            .query(
                "SELECT (SELECT coalesce(sum(seq_tup_read), 0) FROM pg_stat_user_tables) + (SELECT"
                    + " coalesce(sum(idx_tup_read), 0) FROM pg_stat_user_indexes)")
            .get(0));
  }
}
