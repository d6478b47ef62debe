package dev.lockstep.spi;

import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** What a watch keeps on a server so that it can follow the server's changes. */
public interface Capture {
  /** Whether a table's changes appear in the stream. */
  enum Following {
    STREAMED,
    /** Transactions that began before the table joined the stream are still open. */
    JOINING,
    /** Streaming it would be harmful or unreliable, so only sweeps see it. */
    SWEPT_ONLY
  }

  /** Checks settings and grants, and says what {@link #start} would create. It changes nothing. */
  List<Advice> examine(List<Projection> tables);

  /** Whether some process is reading the stream. */
  boolean inUse();

  /** Whether the point where the stream begins has been fixed. */
  boolean exists();

  /** Fixes where the stream begins, unless that is done. It waits for open transactions to end. */
  void start();

  /** Makes the stream carry those of these tables that it safely can, and no others. */
  Map<TableName, Following> follow(List<Projection> tables);

  /**
   * A stamp for each table that exists. It changes when the table's rows may have changed in a way
   * that the stream does not show, or the way to read or follow the table has.
   */
  Map<TableName, String> stamps(Collection<TableName> tables);

  /** Removes what was created, and names it. */
  List<String> remove();
}
