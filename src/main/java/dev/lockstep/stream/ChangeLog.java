package dev.lockstep.stream;

import java.io.Serializable;

/** A server's log of changes, from which {@code CdcSource} makes a Flink source. */
@FunctionalInterface
public interface ChangeLog extends Serializable {
  /**
   * Where reading may resume. Checkpoints hold it.
   *
   * @param offset every transaction that ends here or earlier has been delivered
   * @param mark tells this log from another that has the same offsets, where that is needed
   */
  record Cursor(long offset, long mark) {
    public static final Cursor START = new Cursor(0, 0);
  }

  /** Reads the log through any number of connections. {@link #read} is called by one thread. */
  interface Reader {
    /**
     * Reads on from the batcher's cursor, until the batcher is closed or the connection fails. If
     * it cannot start there, it says that there is a gap.
     */
    void read(ChangeEventBatcher batcher) throws InterruptedException;

    /** Says, on another thread, that a checkpoint holds this cursor. */
    default void confirm(Cursor cursor) {}

    /** Lets go of the server, on another thread. */
    void close();
  }

  Reader open();
}
