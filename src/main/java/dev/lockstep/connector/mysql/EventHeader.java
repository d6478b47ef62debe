package dev.lockstep.connector.mysql;

/**
 * What every event of the binlog begins with.
 *
 * @param end the event's end in its file
 */
record EventHeader(long seconds, int type, long serverId, long length, long end, int flags) {
  static final int BYTES = 19;

  private static final int ARTIFICIAL = 0x20;
  private static final int IGNORABLE = 0x80;

  static EventHeader read(BinlogBuffer event) {
    return new EventHeader(
        event.little(4),
        event.oneByte(),
        event.little(4),
        event.little(4),
        event.little(4),
        (int) event.little(2));
  }

  /** False for an event that the server made up for this reader. */
  boolean isInFile() {
    return end != 0 && (flags & ARTIFICIAL) == 0;
  }

  /** Whether a reader that does not know the type may pass over it. */
  boolean isIgnorable() {
    return (flags & IGNORABLE) != 0;
  }
}
