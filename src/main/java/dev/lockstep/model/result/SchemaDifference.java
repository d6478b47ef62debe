package dev.lockstep.model.result;

import dev.lockstep.model.schema.Aspect;
import java.util.Comparator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One way in which two definitions differ.
 *
 * @param table or the schema, for a view, a routine and what else belongs to no table
 * @param subject the column, or the name of the index, constraint or other object
 * @param source what the source has, or null for nothing
 */
public record SchemaDifference(
    String table,
    Aspect aspect,
    @Nullable String subject,
    @Nullable String source,
    @Nullable String target,
    Impact impact)
    implements OutputRecord {
  public static final Comparator<SchemaDifference> WORST_FIRST =
      Comparator.comparing(SchemaDifference::impact).thenComparing(SchemaDifference::aspect);

  public enum Impact {
    /** It can lose data, refuse a write, or leave a query without its index. */
    HARMFUL,

    /** The target behaves otherwise, but takes and keeps all that the source does. */
    MINOR,

    CANNOT_TELL,
    HARMLESS,

    /** The config names it. */
    ACCEPTED;

    public boolean counts() {
      return this == HARMFUL || this == MINOR;
    }

    /** Whether people are only told how many there are. */
    public boolean isFolded() {
      return this == HARMLESS || this == ACCEPTED;
    }
  }

  /** The words by which a config accepts it. */
  public String name() {
    return aspect.name().toLowerCase(Locale.ROOT).replace('_', '-')
        + " "
        + table
        + (subject == null ? "" : " " + subject);
  }

  public SchemaDifference accepted() {
    return new SchemaDifference(table, aspect, subject, source, target, Impact.ACCEPTED);
  }
}
