package dev.lockstep.spi.replication;

import dev.lockstep.model.Position;
import java.util.List;

/** A row that is written on the source and that the user's pipeline carries to the target. */
public interface Heartbeat {
  /** The columns of its table, as every engine takes them. */
  String COLUMNS = "(name varchar(64) PRIMARY KEY, position bigint NOT NULL)";

  /** Checks that the table can be read and, on the source, written. */
  List<DoctorAdvice> examine();

  /** Returns false if the server takes no writes at all, as one that is frozen for its cut-over. */
  boolean write(Position position);

  /** The position in the row, or {@link Position#NONE} if there is no row. */
  Position read();

  /** Deletes the row, if there is one. */
  void remove();
}
