package dev.lockstep.diff.resume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableSchema;
import dev.lockstep.testing.Schemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteConfig;

class ResumeFileTest {
  private static final TableSchema SCHEMA =
      Schemas.table(List.of("id"), Schemas.column("id", Kind.INTEGER));
  private static final Comparison TABLE = new Comparison(Schemas.pair(SCHEMA, SCHEMA));
  private static final TableJournal.Batch BATCH =
      new TableJournal.Batch(List.of(new Difference(Key.of("15"), Row.of("15"), null)), true);

  @TempDir Path folder;

  private static KeyRange range(String lower, String upper) {
    return new KeyRange(lower == null ? null : Key.of(lower), upper == null ? null : Key.of(upper));
  }

  /**
   * Format 1 wrote it, with chunks 1 and 4 finished, and a difference in each of chunks 1 and 2.
   * Never write it again.
   */
  private Path format1() throws IOException {
    return Files.copy(Path.of("src/test/resources/resume-v1.db"), folder.resolve("progress"));
  }

  @Test
  void theRangesBetweenFinishedChunksAreLeftAndOnlyFinishedOnesAreReplayed() throws IOException {
    try (ResumeFile file = ResumeFile.open(format1(), "request")) {
      TableJournal journal = file.journalOf(TABLE, List.of());
      List<TableJournal.Batch> batches = new ArrayList<>();
      journal.replay(batches::add);

      assertThat(batches).containsExactly(BATCH);
      assertThat(journal.finishedRows()).isEqualTo(new RowCounts(20, 19));
      assertThat(journal.unread())
          .containsExactly(
              new UnreadRange(0, range(null, "10")),
              new UnreadRange(2, range("20", "40")),
              new UnreadRange(5, range("50", null)));
      assertThat(file.startedAt(Instant::now)).isEqualTo(Instant.EPOCH);

      journal.unread().forEach(rest -> journal.finish(rest.number(), rest.range(), RowCounts.NONE));
      assertThat(file.journalOf(TABLE, List.of()).unread()).isEmpty();
    }
  }

  @Test
  void aNewerFormatIsRefused() throws IOException, SQLException {
    Path file = format1();
    try (Connection connection = new SQLiteConfig().createConnection("jdbc:sqlite:" + file);
        Statement statement = connection.createStatement()) {
      statement.execute("UPDATE lockstep_resume SET format = 2");
    }
    assertThatThrownBy(() -> ResumeFile.open(file, "request"))
        .hasMessageContaining("Use a newer Lockstep");
  }
}
