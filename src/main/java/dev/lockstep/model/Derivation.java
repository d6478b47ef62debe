package dev.lockstep.model;

import dev.lockstep.model.spec.Shard;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the rows that are compared are made from those that a side holds. Its fields are a stored
 * format.
 *
 * @param base the table as its catalog has it, or the query's result
 * @param expressions by the name of the column that each makes
 * @param shards empty unless the rows are those of these tables together. The other fields are then
 *     the first one's.
 */
public record Derivation(
    TableSchema base,
    @Nullable String query,
    Map<String, Expression> expressions,
    @Nullable Latest latest,
    List<ShardTable> shards)
    implements Serializable {

  /**
   * What a column is made of.
   *
   * @param written as the user wrote it, before a shard's name was put in
   * @param inputs the columns of the base that it names
   * @param value that of a constant
   */
  public record Expression(
      Form form, String written, String sql, List<String> inputs, @Nullable String value)
      implements Serializable {

    public enum Form {
      /** Its one input, under another name. */
      ALIAS,
      /** The same for every row, and never NULL. */
      CONSTANT,
      COMPUTED
    }

    /** The name under which a stream shows its value. No real column has such a name. */
    public static String streamedAs(String written) {
      return "\0" + written;
    }
  }

  /**
   * Of the rows that share a key, only those count that come last by some columns of the base.
   * Those among them that are the same in every compared column count as one.
   */
  public record Latest(List<String> key, List<String> order, List<String> compared)
      implements Serializable {}

  public record ShardTable(Shard shard, TableSchema table) implements Serializable {}

  /** That of a table which is read as it is. */
  public static Derivation none(TableSchema table) {
    return new Derivation(table, null, Map.of(), null, List.of());
  }
}
