package dev.lockstep.diff.resume;

import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Digests;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/**
 * The file of {@code --resume}: an SQLite database of finished chunks and their differences. Its
 * tables, and the JSON of {@link KeyRange} and {@link TableJournal.Batch}, are a stored format.
 *
 * <p>One process holds it from {@link #open} to {@link #close}. Safe for use by several threads.
 */
public final class ResumeFile implements AutoCloseable {
  private static final int FORMAT = 1;
  private static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE lockstep_resume (format INTEGER NOT NULL, request TEXT NOT NULL, started_at"
              + " TEXT)",
          "CREATE TABLE compared (name TEXT PRIMARY KEY, signature TEXT NOT NULL)",
          """
          CREATE TABLE chunks (name TEXT NOT NULL, number INTEGER NOT NULL, keys TEXT NOT NULL, source_rows INTEGER NOT NULL,
            target_rows INTEGER NOT NULL, run_began INTEGER NOT NULL, read_at INTEGER NOT NULL, PRIMARY KEY (name, number))
          """,
          "CREATE TABLE batches (name TEXT NOT NULL, number INTEGER NOT NULL, body TEXT NOT NULL)",
          "CREATE INDEX batches_by_table ON batches (name)");
  private static final ObjectMapper JSON =
      JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();

  @FunctionalInterface
  private interface RowMapper<T> {
    T map(ResultSet row) throws SQLException, IOException;
  }

  private final Path file;
  private final Connection connection;
  private final long began = System.currentTimeMillis();

  private ResumeFile(Path file) {
    this.file = file;
    try {
      if (Files.notExists(file)) {
        // It holds rows' values.
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
      SQLiteConfig settings = new SQLiteConfig();
      settings.setLockingMode(SQLiteConfig.LockingMode.EXCLUSIVE);
      settings.setBusyTimeout(0);
      this.connection = settings.createConnection("jdbc:sqlite:" + file.toUri());
    } catch (IOException | SQLException failure) {
      throw explain(failure);
    }
  }

  /**
   * Creates it if need be. Fails if it was made for another {@code request}, which is a digest of
   * all that decides the findings.
   */
  public static ResumeFile open(Path file, String request) {
    ResumeFile opened = new ResumeFile(file);
    try {
      opened.prepare(request);
      return opened;
    } catch (LockstepException refused) {
      opened.close();
      throw refused;
    }
  }

  private void prepare(String request) {
    run("BEGIN EXCLUSIVE");
    List<String> tables = query("SELECT name FROM sqlite_schema", row -> row.getString(1));
    if (tables.isEmpty()) {
      SCHEMA.forEach(this::run);
      run("INSERT INTO lockstep_resume VALUES (?, ?, NULL)", FORMAT, request);
    } else if (!tables.contains("lockstep_resume")) {
      throw notOurs();
    } else if (!query("PRAGMA integrity_check(1)", row -> row.getString(1)).equals(List.of("ok"))) {
      throw new LockstepException(file + " is damaged. Delete it to start over");
    }
    int format = query("SELECT format FROM lockstep_resume", row -> row.getInt(1)).get(0);
    if (format > FORMAT) {
      throw new LockstepException(
          "%s has format %d, and this Lockstep knows up to %d. Use a newer Lockstep"
              .formatted(file, format, FORMAT));
    } else if (query("SELECT 1 FROM lockstep_resume WHERE request = ?", row -> true, request)
        .isEmpty()) {
      throw new LockstepException(
          file
              + " is of a run with other databases, tables or options. Give the same command again,"
              + " or delete the file to start over");
    }
    run("DELETE FROM batches WHERE (name, number) NOT IN (SELECT name, number FROM chunks)");
    run("COMMIT");
  }

  /** The source's time at the first run, so that limits of age pick the same rows in every run. */
  public synchronized Instant startedAt(Supplier<Instant> now) {
    run("UPDATE lockstep_resume SET started_at = ? WHERE started_at IS NULL", now.get().toString());
    return query("SELECT started_at FROM lockstep_resume", row -> Instant.parse(row.getString(1)))
        .get(0);
  }

  /**
   * Fails if the table has been altered or replaced since some of it was compared. {@code
   * incarnations} are those of its stored tables.
   */
  public TableJournal journalOf(Comparison table, List<String> incarnations) {
    String signature =
        Digests.sha256(
            Stream.concat(
                    Stream.concat(
                        Stream.of(table.signature(), Boolean.toString(table.sortsAlike())),
                        incarnations.stream()),
                    table.projection(Side.SOURCE).keyFields().stream()
                        .map(field -> String.valueOf(field.column().order())))
                .toList());
    run("INSERT OR IGNORE INTO compared VALUES (?, ?)", table.table(), signature);
    if (query(
            "SELECT 1 FROM compared WHERE name = ? AND signature = ?",
            row -> true,
            table.table(),
            signature)
        .isEmpty()) {
      throw new LockstepException(
          "%s has been altered, truncated or replaced since %s was begun. Delete that file to start over"
              .formatted(table.table(), file));
    }
    return new Journal(table.table());
  }

  /** When each run read its share of the rows, or nothing if this run has read them all. */
  public List<DiffSummary.Part> parts() {
    List<DiffSummary.Part> parts =
        query(
            "SELECT run_began, max(read_at), sum(source_rows) FROM chunks GROUP BY 1 ORDER BY 1",
            row ->
                new DiffSummary.Part(time(row.getLong(1)), time(row.getLong(2)), row.getLong(3)));
    return query("SELECT 1 FROM chunks WHERE run_began <> ? LIMIT 1", row -> true, began).isEmpty()
        ? List.of()
        : parts;
  }

  private static String time(long millis) {
    return Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /**
   * For a run that has nothing left to do. Another would otherwise give this one's verdict without
   * reading a row.
   */
  public void delete() {
    close();
    try {
      Files.delete(file);
    } catch (IOException failure) {
      throw explain(failure);
    }
  }

  @Override
  public synchronized void close() {
    try {
      connection.close();
    } catch (SQLException failure) {
      throw explain(failure);
    }
  }

  private final class Journal implements TableJournal {
    private record Finished(long number, KeyRange range, RowCounts rows) {}

    private final String table;
    private final List<Finished> finished;

    Journal(String table) {
      this.table = table;
      this.finished =
          query(
              "SELECT number, keys, source_rows, target_rows FROM chunks WHERE name = ? ORDER BY"
                  + " number",
              row ->
                  new Finished(
                      row.getLong(1),
                      JSON.readValue(row.getString(2), KeyRange.class),
                      new RowCounts(row.getLong(3), row.getLong(4))),
              table);
    }

    @Override
    public List<UnreadRange> unread() {
      List<UnreadRange> unread = new ArrayList<>();
      long next = 0;
      Key from = null;
      for (Finished chunk : finished) {
        if (!Objects.equals(from, chunk.range().lower())) {
          unread.add(new UnreadRange(next, new KeyRange(from, chunk.range().lower())));
        }
        next = chunk.number() + 1;
        from = chunk.range().upper();
      }
      if (finished.isEmpty() || from != null) {
        unread.add(new UnreadRange(next, new KeyRange(from, null)));
      }
      return unread;
    }

    @Override
    public RowCounts finishedRows() {
      return finished.stream().map(Finished::rows).reduce(RowCounts.NONE, RowCounts::plus);
    }

    @Override
    public void replay(Consumer<Batch> batches) {
      for (long id :
          query("SELECT rowid FROM batches WHERE name = ?", row -> row.getLong(1), table)) {
        query(
                "SELECT body FROM batches WHERE rowid = ?",
                row -> JSON.readValue(row.getString(1), Batch.class),
                id)
            .forEach(batches);
      }
    }

    @Override
    public void add(long chunk, Batch batch) {
      run("INSERT INTO batches VALUES (?, ?, ?)", table, chunk, JSON.valueToTree(batch).toString());
    }

    @Override
    public void finish(long chunk, KeyRange range, RowCounts rows) {
      run(
          "INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?)",
          table,
          chunk,
          JSON.valueToTree(range).toString(),
          rows.sourceRows(),
          rows.targetRows(),
          began,
          System.currentTimeMillis());
    }
  }

  private void run(String sql, Object... parameters) {
    var unused = query(sql, row -> true, parameters);
  }

  private synchronized <T> List<T> query(String sql, RowMapper<T> mapper, Object... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<T> mapped = new ArrayList<>();
      if (statement.execute()) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          mapped.add(mapper.map(rows));
        }
      }
      return mapped;
    } catch (IOException | SQLException failure) {
      throw explain(failure);
    }
  }

  private LockstepException notOurs() {
    return new LockstepException(
        file + " was not made by --resume, and is left as it is. Name another file");
  }

  private LockstepException explain(Exception failure) {
    SQLiteErrorCode code =
        failure instanceof SQLiteException refused
            ? refused.getResultCode()
            : SQLiteErrorCode.UNKNOWN_ERROR;
    return switch (code) {
      case SQLITE_NOTADB -> notOurs();
      case SQLITE_BUSY ->
          new LockstepException(
              "another run is using " + file + ". Let it end, or name another file", failure);
      default ->
          new LockstepException(
              "cannot keep the progress in %s: %s"
                  .formatted(file, ExceptionUtils.getMessage(failure)),
              failure);
    };
  }
}
