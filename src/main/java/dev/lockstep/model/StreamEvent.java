package dev.lockstep.model;

import dev.lockstep.model.spec.TablePair;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a change stream delivers, in commit order. A transaction is delivered only once a new query
 * can see it, and may be delivered again from its start after an interruption or a restore.
 */
public sealed interface StreamEvent extends Serializable {
  /** An event that concerns one table. The others concern every table. */
  sealed interface OfTable extends StreamEvent {
    TableName table();
  }

  /** The columns of the changes that follow. It comes again after every reconnection. */
  record ColumnLayout(TableName table, List<String> columns) implements OfTable {}

  /**
   * One row's change.
   *
   * @param before at least the key's columns; null for an insert, and for an update that kept the
   *     key
   * @param after null for a delete
   * @param omitted columns of {@code after} that are left out because they did not change
   * @param unknown columns of {@code after} whose values the stream does not show
   * @param begun where its transaction begins, in a log that writes can bypass; otherwise none
   * @param place where it is in a log that pipelines read; otherwise none
   */
  record Change(
      TableName table,
      boolean insert,
      @Nullable Row before,
      @Nullable Row after,
      Set<Integer> omitted,
      Set<Integer> unknown,
      Position begun,
      LogPlace place)
      implements OfTable {
    public Change(
        TableName table,
        boolean insert,
        @Nullable Row before,
        @Nullable Row after,
        Set<Integer> omitted,
        Set<Integer> unknown) {
      this(table, insert, before, after, omitted, unknown, Position.NONE, LogPlace.NONE);
    }

    public Change at(Position start, LogPlace newPlace) {
      return new Change(table, insert, before, after, omitted, unknown, start, newPlace);
    }
  }

  /** Any of the table's rows may have changed. */
  record Truncated(TableName table) implements OfTable {}

  /** An event that concerns one pair of tables, which it names by its id. */
  sealed interface OfPair extends StreamEvent {
    String pair();
  }

  /**
   * A cascade that the log leaves out may have changed these keys, which a comparison with this
   * signature made.
   */
  record Cascaded(String pair, String signature, List<Key> keys) implements OfPair {}

  /** A row has been written in a table from which a cascade can reach this one. */
  record AncestorChanged(String pair, Position begun) implements OfPair {}

  /** From here on, the stream carries these tables. */
  record Following(List<TablePair> pairs) implements StreamEvent {}

  /** Every transaction that the position covers has been delivered. */
  record Reached(Position position) implements StreamEvent {}

  /** Changes before this point may never have been delivered. */
  record Gap() implements StreamEvent {}

  /** The connection is lost, and is being retried. */
  record Interrupted(String reason) implements StreamEvent {}
}
