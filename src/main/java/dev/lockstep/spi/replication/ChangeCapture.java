package dev.lockstep.spi.replication;

import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.WriteCount;
import dev.lockstep.model.schema.SchemaObject;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a watch needs of a server, and keeps there, so that it can follow the server's changes. */
public interface ChangeCapture {
  /** Whether a table's changes appear in the stream, from the best case to the worst. */
  enum Following {
    STREAMED,
    /** Some do not, as those of a cascade. */
    PARTLY,
    /** Transactions that began before the table joined the stream are still open. */
    JOINING,
    /** Streaming it would be harmful or unreliable, so only sweeps see it. */
    SWEPT_ONLY
  }

  /**
   * Why this side has no stream by its nature, as a standby has none, and what would give it one.
   */
  Optional<String> absence(List<TableName> tables);

  /**
   * Checks settings and grants, and says what {@link #start} would create. It changes nothing.
   * {@code trusted} is whether the user has said that no write bypasses the log.
   */
  List<DoctorAdvice> examine(List<Projection> tables, boolean trusted);

  /**
   * What an administrator can run so that an account which owns nothing may stream some tables.
   *
   * @param remarks what no statement can do
   */
  record AdminScript(List<String> statements, List<String> remarks) {}

  /** It changes nothing. */
  default AdminScript adminScript(List<Projection> tables) {
    return new AdminScript(List.of(), List.of());
  }

  /** Those of the tables that the stream would not carry. It changes nothing. */
  default Set<TableName> sweptOnly(List<Projection> tables) {
    return Set.of();
  }

  /** Makes the stream carry those of these tables that it safely can, and no others. */
  Map<TableName, Following> follow(List<Projection> tables);

  /**
   * A stamp for each table that exists. It changes when the table's rows may have changed in a way
   * that the stream does not show, or the way to read or follow the table has.
   */
  Map<TableName, String> stamps(Collection<TableName> tables);

  /**
   * A partition whose rows have a column's values in a list, or else from one value up to another.
   *
   * @param stamp as a table's, and different for each partition
   * @param from null if there is no lower bound, and {@code before} if there is no upper one
   */
  record Partition(
      String stamp,
      String column,
      List<String> values,
      @Nullable String from,
      @Nullable String before) {}

  /** A table's stamp, taken apart. {@code rest} covers all but these partitions. */
  record Partitions(String rest, List<Partition> bounded) {}

  /**
   * A table is left out if any change to its partitions is one to the whole table. {@code trusted}
   * is as for {@link #examine}.
   */
  default Map<TableName, Partitions> partitions(List<TableName> tables, boolean trusted) {
    return Map.of();
  }

  /** The table's foreign keys whose cascades the stream leaves out. */
  default List<SchemaObject> unloggedCascades(TableName table) {
    return List.of();
  }

  /** Has the next stamps read afresh, where they are kept for a moment. */
  default void expireStamps() {}

  /** Whether a client can write rows that the log never shows. */
  default boolean canBeBypassed() {
    return false;
  }

  /** The counts of those tables for which the server keeps one that would show such a write. */
  default Map<TableName, WriteCount> countWrites(Collection<TableName> tables) {
    return Map.of();
  }

  // The rest concerns servers that keep something for a reader, such as a replication slot.

  /** Whether some process is reading what is kept. */
  default boolean inUse() {
    return false;
  }

  default boolean exists() {
    return false;
  }

  /** The bytes of its log that the server keeps for the reader. */
  default OptionalLong heldBytes() {
    return OptionalLong.empty();
  }

  /** Fixes where the stream begins, unless that is done. It waits for open transactions to end. */
  default void start() {}

  /** Lets go of the log, even if it is being read. The stream then begins anew, with a gap. */
  default void release() {}

  /** What finds the database after it has been renamed. Empty if nothing is kept there. */
  default Optional<String> locator() {
    return Optional.empty();
  }

  /**
   * Removes all that the watch keeps in this database, and in the one that the locator finds. It
   * names each thing once that is gone.
   */
  default void remove(Optional<String> locator, Consumer<String> removed) {}

  /** What still bears the watch's name on the server, and how to remove it. */
  default Optional<String> leftover() {
    return Optional.empty();
  }
}
