package dev.lockstep.model.spec;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Side;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user's choice of what to compare in a pair of tables. Columns go by their source's names.
 *
 * @param key empty to take the table's own
 * @param columns LIKE patterns for the columns to compare beside the key; empty for all
 * @param renames the target's names for source columns
 * @param exactNames whether a column's name must match in case too
 */
public record Scope(
    List<String> key,
    List<String> ignore,
    List<String> columns,
    Map<String, String> renames,
    boolean exactNames,
    Filter sourceFilter,
    Filter targetFilter,
    ComparisonRules leeway,
    Transforms transforms)
    implements Serializable {
  /**
   * Checkpoints hold the rules under the name {@code leeway}, and an old one may have none, and no
   * transforms.
   */
  public Scope {
    leeway = requireNonNullElse(leeway, ComparisonRules.NONE);
    transforms = requireNonNullElse(transforms, Transforms.NONE);
  }

  public Scope(
      List<String> key,
      List<String> ignore,
      List<String> columns,
      Map<String, String> renames,
      boolean exactNames,
      Filter sourceFilter,
      Filter targetFilter) {
    this(
        key,
        ignore,
        columns,
        renames,
        exactNames,
        sourceFilter,
        targetFilter,
        ComparisonRules.NONE,
        Transforms.NONE);
  }

  public static final Scope WHOLE = keyedBy(List.of());

  public static Scope keyedBy(List<String> key) {
    return new Scope(key, List.of(), List.of(), Map.of(), false, Filter.NONE, Filter.NONE);
  }

  public Filter filter(Side side) {
    return side == Side.SOURCE ? sourceFilter : targetFilter;
  }

  /** What is compared, for a person who is to sign for it. */
  public String inWords() {
    return Stream.of(
            Stream.of(
                sourceFilter.where() == null
                    ? "all rows"
                    : "the rows where " + sourceFilter.where()),
            Stream.ofNullable(targetFilter.where())
                .filter(where -> !where.equals(sourceFilter.where()))
                .map(where -> "in the target, those where " + where),
            Stream.ofNullable(sourceFilter.softDelete())
                .map(mark -> "without those that " + mark + " marks"),
            Stream.of(
                columns.isEmpty()
                    ? "all columns"
                    : "only the key and " + String.join(", ", columns)),
            ignore.stream().map(column -> "without " + column),
            transforms.inWords(),
            Stream.of("within the config's tolerances")
                .filter(unused -> !leeway.equals(ComparisonRules.NONE)))
        .flatMap(words -> words)
        .collect(joining("; "));
  }

  public Scope allowing(ComparisonRules newRules) {
    return new Scope(
        key,
        ignore,
        columns,
        renames,
        exactNames,
        sourceFilter,
        targetFilter,
        newRules,
        transforms);
  }

  public Scope transformed(Transforms newTransforms) {
    return new Scope(
        key,
        ignore,
        columns,
        renames,
        exactNames,
        sourceFilter,
        targetFilter,
        leeway,
        newTransforms);
  }

  /** This, with another key and other columns beside it. */
  public Scope narrowed(List<String> newKey, List<String> newColumns) {
    return new Scope(
        newKey,
        ignore,
        newColumns,
        renames,
        exactNames,
        sourceFilter,
        targetFilter,
        leeway,
        transforms);
  }

  public Scope ignoring(Collection<String> more) {
    return new Scope(
        key,
        Stream.concat(ignore.stream(), more.stream()).toList(),
        columns,
        renames,
        exactNames,
        sourceFilter,
        targetFilter,
        leeway,
        transforms);
  }

  public Scope filtered(Filter source, Filter target) {
    return new Scope(key, ignore, columns, renames, exactNames, source, target, leeway, transforms);
  }

  public Scope deletedBy(@Nullable String column) {
    return filtered(sourceFilter.deletedBy(column), targetFilter.deletedBy(column));
  }

  public Scope within(Filter.Window window) {
    return filtered(sourceFilter.within(window), targetFilter.within(window));
  }
}
