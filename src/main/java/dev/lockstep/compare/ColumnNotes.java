package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Side;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * What a user should know of how columns are compared. A note that holds for several is given once.
 */
public final class ColumnNotes {
  private static final int MAX_NAMED = 10;

  private ColumnNotes() {}

  static List<String> of(List<ColumnPair> columns, List<Integer> key, List<Column> surplus) {
    Map<String, List<ColumnPair>> byNote = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      ColumnPair column = columns.get(i);
      column
          .note(key.contains(i))
          .ifPresent(note -> byNote.computeIfAbsent(note, unused -> new ArrayList<>()).add(column));
    }
    List<String> notes = new ArrayList<>();
    byNote.forEach(
        (note, alike) ->
            notes.add(
                "%s %s %s on the source and %s on the target: %s"
                    .formatted(
                        listed(alike.stream().map(ColumnPair::name).toList()),
                        alike.size() == 1 ? "is" : "are",
                        types(alike, Side.SOURCE),
                        types(alike, Side.TARGET),
                        note)));
    if (!surplus.isEmpty()) {
      notes.add(
          "%s %s only in the target, and %2$s not compared"
              .formatted(
                  listed(surplus.stream().map(Column::name).toList()),
                  surplus.size() == 1 ? "is" : "are"));
    }
    return notes;
  }

  private static String types(List<ColumnPair> columns, Side side) {
    return StringUtils.abbreviate(
        columns.stream()
            .map(column -> column.on(side).declared())
            .distinct()
            .collect(joining(" or ")),
        200);
  }

  /** As in {@code columns a, b}. */
  public static String listed(List<String> names) {
    return (names.size() == 1 ? "column " : "columns ")
        + names.stream().limit(MAX_NAMED).collect(joining(", "))
        + (names.size() > MAX_NAMED ? " and " + (names.size() - MAX_NAMED) + " more" : "");
  }
}
