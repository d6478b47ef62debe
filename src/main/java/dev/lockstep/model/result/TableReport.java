package dev.lockstep.model.result;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Side;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link DiffReport} about one pair of tables.
 *
 * @param key empty where the whole row stands in for one
 * @param complete false if the comparison was cut short, so that the figures are of a part
 * @param lacking the columns that the target lacks
 * @param leftOut the rows and columns that the user chose not to compare
 * @param columns empty if they were not measured, which a note then says
 * @param suggestions lines to paste, with the rules under which whole columns would be equal
 */
public record TableReport(
    String table,
    String copy,
    Fingerprint fingerprint,
    List<String> key,
    boolean complete,
    Rows rows,
    List<Repeats> repeats,
    List<String> lacking,
    List<String> leftOut,
    List<String> notes,
    List<ColumnFigures> columns,
    List<Cause> causes,
    @Nullable Spread spread,
    @Nullable Breakdown breakdown,
    List<Sample> samples,
    Proof proof,
    List<String> suggestions) {

  /** Whether no difference was found. */
  public boolean agrees() {
    return rows.differing() == 0 && lacking.isEmpty();
  }

  /**
   * Counts of rows. Those that are {@code tolerated} differ only within tolerance, and are among
   * the {@code equal}.
   */
  public record Rows(
      long source,
      long target,
      long equal,
      long tolerated,
      long changed,
      long missing,
      long extra,
      long duplicate) {
    public long differing() {
      return changed + missing + extra + duplicate;
    }

    /** Those that have a partner. */
    public long pairs() {
      return equal + changed;
    }

    /** Every row, with a pair counted once. */
    public long all() {
      return equal + differing();
    }
  }

  /** The keys that several rows of one side share, and all the rows that have them. */
  public record Repeats(Side side, long keys, long rows, @Nullable String example) {}

  /**
   * A pattern that many differences fit.
   *
   * @param column null for a run of missing rows
   * @param amount hours, characters, digits or a factor, as the pattern has it; otherwise 0
   * @param of the differences in the column, or the missing rows
   */
  public record Cause(
      @Nullable String column, Pattern pattern, int amount, long rows, long of, Example example) {
    public enum Pattern {
      NULL_TO_EMPTY,
      EMPTY_TO_NULL,
      HOURS_OFF,
      PADDING,
      CASE,
      WRONG_CHARSET,
      CHARACTERS_LOST,
      CUT,
      SINGLE_PRECISION,
      DIGITS_LOST,
      MISSING_RUN,
      MULTIPLIED,
      DIVIDED
    }
  }

  /**
   * A key, or a run's first and last. {@code values} is null where they are withheld, or there are
   * none.
   */
  public record Example(String key, @Nullable String lastKey, @Nullable Values values) {}

  public record Values(@Nullable String source, @Nullable String target) {}

  /** How many differences lie in each of some equal steps from the least key to the greatest. */
  public record Spread(String column, String from, String to, List<Step> steps) {}

  public record Step(long changed, long missing, long extra) {}

  /**
   * The rows by the value of one column, those with the most differences first.
   *
   * @param deltaColumn the column whose gaps the buckets give, if any
   * @param omitted the buckets past the limit
   */
  public record Breakdown(
      String dimension, @Nullable String deltaColumn, List<Bucket> buckets, long omitted) {}

  /** A row belongs to the bucket of its value on the source, or if it is extra on the target. */
  public record Bucket(@Nullable String value, Rows rows, ColumnFigures.@Nullable Gaps gaps) {}

  public record Sample(Finding.Type kind, String key, List<Cell> cells) {}

  public record Cell(String column, boolean differs, @Nullable Values values) {}

  /**
   * SQL that checks the columns that were found equal.
   *
   * @param queries one that joins both tables, or one for each side; none if there can be no proof
   * @param caveats what it does not cover, or why there is none
   */
  public record Proof(List<String> columns, List<String> queries, List<String> caveats) {}
}
