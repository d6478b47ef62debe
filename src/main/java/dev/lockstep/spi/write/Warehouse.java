package dev.lockstep.spi.write;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import java.util.List;
import java.util.Optional;

/**
 * A store that takes rows in jobs. A job lands whole or not at all, and the store runs at most one
 * with a given id. Safe for use by several threads.
 */
public interface Warehouse {
  /** What has become of a job. */
  sealed interface Job {}

  /** No such job has been accepted, though one may be on its way. */
  record Absent() implements Job {}

  record Running() implements Job {}

  /** {@code rows} are those that it appended. */
  record Landed(long rows) implements Job {}

  /** {@code passing} is whether the same job may well work a little later. */
  record Failed(String reason, boolean passing) implements Job {}

  /** A value that the table cannot hold exactly. The message names its key and its column. */
  final class UnfitValueException extends LockstepException {
    private static final long serialVersionUID = 1L;

    public UnfitValueException(String message) {
      super(message);
    }
  }

  /** Rows on their way to one table, kept on disk. For use by one thread. */
  interface RowBatch extends AutoCloseable {
    /** Throws {@link UnfitValueException}, and leaves the row out, if the table cannot hold it. */
    void add(Row row);

    /** Names a key whose rows are to go, by a row that has it. Only for a batch that replaces. */
    void drop(Row row);

    boolean isEmpty();

    /** Returns once a job of this id has been accepted, from this batch or from an earlier one. */
    void send(String jobId);

    @Override
    void close();
  }

  /** The table's name among all the store's, whatever the URL. */
  String fullName(TableName table);

  /**
   * The column that would hold every value of one of the source's. Fails if the name will not do.
   */
  Column columnFor(Column source, String name);

  /**
   * Creates the table, or adds the columns that it lacks. They must come from {@link #columnFor}.
   */
  void createOrExtend(TableName table, List<Column> columns, List<String> key);

  /** The mark that a ledger has left on the table. */
  Optional<String> owner(TableName table);

  void setOwner(TableName table, String owner);

  /**
   * A batch for the rows of a source's projection.
   *
   * @param replaces whether the table's rows with the same keys go, in the same transaction
   */
  RowBatch newBatch(TableName table, Projection rows, boolean replaces);

  Job job(String id);
}
