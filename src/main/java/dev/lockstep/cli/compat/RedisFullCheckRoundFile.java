package dev.lockstep.cli.compat;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.KeyMismatch;
import dev.lockstep.report.RedisConflict;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;

/**
 * One round's conflicts, in the SQLite tables of redis-full-check. What is added is kept once it is
 * closed.
 */
public final class RedisFullCheckRoundFile implements AutoCloseable {
  private static final byte[] SIGNATURE = "SQLite format 3\0".getBytes(US_ASCII);

  private final Path file;
  private final boolean last;
  private final Connection connection;
  private final PreparedStatement keys;
  private final PreparedStatement fields;
  private final PreparedStatement results;

  /** Removes the file of an earlier run. Fails if it is anything else. */
  public static void clear(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] start = in.readNBytes(SIGNATURE.length);
      if (start.length > 0 && !Arrays.equals(start, SIGNATURE)) {
        throw new LockstepException(
            file
                + " exists and is not an earlier result, so it will not be replaced. Choose another"
                + " name");
      }
      Files.delete(file);
    } catch (NoSuchFileException absent) {
      // There is nothing to remove.
    } catch (IOException failure) {
      throw failed(file, failure);
    }
  }

  public RedisFullCheckRoundFile(Path file, int round, boolean last) {
    this.file = file;
    this.last = last;
    String suffix = last ? "" : "_" + round;
    try {
      this.connection = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
      connection.setAutoCommit(false);
      try (Statement statement = connection.createStatement()) {
        statement.executeUpdate(
            """
            CREATE TABLE IF NOT EXISTS key%s (id INTEGER PRIMARY KEY, key TEXT NOT NULL, type TEXT NOT NULL,
              conflict_type TEXT NOT NULL, db INTEGER NOT NULL, source_len INTEGER NOT NULL, target_len INTEGER NOT NULL);
            CREATE TABLE IF NOT EXISTS field%1$s (id INTEGER PRIMARY KEY, field TEXT NOT NULL,
              conflict_type TEXT NOT NULL, key_id INTEGER NOT NULL);
            CREATE TABLE IF NOT EXISTS FINAL_RESULT (InstanceA TEXT NOT NULL, InstanceB TEXT NOT NULL, Key TEXT NOT NULL,
              Schema TEXT NOT NULL, InconsistentType TEXT NOT NULL, Extra TEXT NOT NULL)
            """
                .formatted(suffix));
      }
      this.keys =
          connection.prepareStatement(
              "INSERT INTO key" + suffix + " VALUES (NULL, ?, ?, ?, ?, ?, ?)");
      this.fields =
          connection.prepareStatement(
              "INSERT INTO field%s VALUES (NULL, ?, ?, (SELECT max(id) FROM key%1$s))"
                  .formatted(suffix));
      this.results =
          connection.prepareStatement("INSERT INTO FINAL_RESULT VALUES (?, ?, ?, ?, ?, ?)");
    } catch (SQLException failure) {
      throw failed(file, failure);
    }
  }

  public void add(String source, String target, int database, KeyMismatch mismatch) {
    insert(
        keys,
        mismatch.key(),
        mismatch.type(),
        RedisConflict.typeOf(mismatch),
        database,
        mismatch.sourceLength(),
        mismatch.targetLength());
    for (RedisConflict conflict : RedisConflict.of(mismatch)) {
      if (conflict.field() != null) {
        insert(fields, conflict.field(), conflict.type());
      }
      if (last) {
        insert(
            results,
            source,
            target,
            mismatch.key(),
            Integer.toString(database),
            conflict.type(),
            conflict.fieldOrEmpty());
      }
    }
  }

  private void insert(PreparedStatement statement, Object... values) {
    try {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.execute();
    } catch (SQLException failure) {
      throw failed(file, failure);
    }
  }

  private static LockstepException failed(Path file, Exception failure) {
    return new LockstepException(
        "cannot write "
            + file
            + ": "
            + failure.getMessage()
            + ". Check the folder's permissions and free space",
        failure);
  }

  @Override
  public void close() {
    try (connection) {
      connection.commit();
    } catch (SQLException failure) {
      throw failed(file, failure);
    }
  }
}
