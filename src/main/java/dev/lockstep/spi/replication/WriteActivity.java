package dev.lockstep.spi.replication;

/**
 * Signs of writing. Each mark is a text that changes when something is written, and is the same
 * forever where the store cannot tell.
 *
 * @param server changes at once, but for a write to any table of the server
 * @param table changes only for this table, but perhaps a second late
 * @param clientsBusy whether other sessions may have been at work just now
 * @param tableMayLag whether some writes may not show in {@code table} for much longer
 */
public record WriteActivity(String server, String table, boolean clientsBusy, boolean tableMayLag) {
  public static final WriteActivity UNKNOWN = new WriteActivity("", "", false, false);

  /** That of two tables together. */
  public WriteActivity plus(WriteActivity other) {
    return new WriteActivity(
        server + "; " + other.server,
        table + "; " + other.table,
        clientsBusy || other.clientsBusy,
        tableMayLag || other.tableMayLag);
  }
}
