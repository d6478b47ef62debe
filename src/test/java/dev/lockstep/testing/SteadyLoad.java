package dev.lockstep.testing;

import static java.util.stream.Collectors.joining;

import java.sql.Statement;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * A steady rate of writes to the table {@code t (id, n, note)}: updates of its rows, inserts and a
 * few deletes.
 */
public final class SteadyLoad implements AutoCloseable {
  /** Rows below this id are left alone, for faults. */
  public static final int FIRST_BUSY_ID = 1000;

  public static final int ROWS = 20_000;
  private static final int PER_TRANSACTION = 10;

  private final Writer writer;

  public SteadyLoad(Scratch source, int perSecond) {
    Random random = new Random(1);
    long began = System.nanoTime();
    long firstNew = Long.parseLong(source.query("SELECT max(id) + 1 FROM t").get(0));
    writer =
        new Writer(
            source,
            (connection, number) -> {
              LockSupport.parkNanos(
                  began
                      + number * PER_TRANSACTION * 1_000_000_000L / perSecond
                      - System.nanoTime());
              try (Statement statement = connection.createStatement()) {
                statement.execute(
                    "BEGIN; UPDATE t SET n = n + 1 WHERE id IN (%s); INSERT INTO t (id) VALUES (%d); %s; COMMIT"
                        .formatted(
                            random
                                .ints(PER_TRANSACTION - 2, FIRST_BUSY_ID, ROWS)
                                .mapToObj(Integer::toString)
                                .collect(joining(", ")),
                            firstNew + 2 * number,
                            number % 4 == 3
                                ? "DELETE FROM t WHERE id = " + (firstNew + number / 4 * 2)
                                : "INSERT INTO t (id) VALUES ("
                                    + (firstNew + 2 * number + 1)
                                    + ")"));
              }
            });
  }

  /** Makes the table, with its rows. */
  public static void createTable(Scratch database) {
    database.fill(
        "t",
        "id bigint PRIMARY KEY, n bigint NOT NULL DEFAULT 0, note varchar(20)",
        IntStream.range(0, ROWS).mapToObj(id -> id + ", 0, 'plain'"));
  }

  /**
   * Makes the target lose a write whose note is {@code lose}, and alter one whose note is {@code
   * alter}.
   */
  public static void sabotage(Scratch postgres) {
    postgres.execute(
        """
        CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
          IF NEW.note = 'lose' THEN RETURN NULL; END IF;
          NEW.note = replace(NEW.note, 'alter', 'altered');
          RETURN NEW;
        END$$
        """,
        "CREATE TRIGGER sabotage BEFORE INSERT OR UPDATE ON t FOR EACH ROW WHEN (NEW.note IN"
            + " ('lose', 'alter')) EXECUTE FUNCTION sabotage()",
        "ALTER TABLE t ENABLE ALWAYS TRIGGER sabotage");
  }

  public void awaitMore(int writes) {
    writer.awaitMore(writes / PER_TRANSACTION);
  }

  @Override
  public void close() {
    writer.close();
  }
}
