package dev.lockstep.diff.repair;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.spi.Stores;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values that a repair writes in a target's soft-delete column, where they are certain. */
final class SoftDeleteMark {
  private final Stores stores;
  private final Projection table;
  private final Column column;
  private final Map<Boolean, String> learnt = new HashMap<>();

  /** {@code table} has the column among its fields, and in its filter. */
  SoftDeleteMark(Stores stores, Projection table, Column column) {
    this.stores = stores;
    this.table = table;
    this.column = column;
  }

  /** Fails if it cannot be known. */
  @Nullable String value(boolean deleted) {
    if (column.generatedAs() != null) {
      throw new LockstepException(column.name() + " is generated, so no statement can set it");
    } else if (column.kind().isMoment() && !deleted) {
      return null;
    }
    return learnt.computeIfAbsent(
        deleted,
        unused ->
            switch (column.kind()) {
              case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE -> now();
              case BOOLEAN -> deleted ? "t" : "f";
              case TEXT, CHAR -> spelling(deleted);
              default -> deleted ? "1" : "0";
            });
  }

  private String now() {
    LocalDateTime now = LocalDateTime.ofInstant(stores.source().now(), ZoneOffset.UTC);
    return column.kind() == Kind.DATE
        ? now.toLocalDate().toString()
        : DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss").format(now)
            + (column.kind() == Kind.TIMESTAMP ? "" : "+00");
  }

  /**
   * A text has many ways to say yes and no, so it takes the one that the table's other rows use.
   */
  private String spelling(boolean deleted) {
    Set<String> live = texts(Filter.NONE.deletedBy(column.name()));
    Set<String> used =
        deleted
            ? texts(Filter.NONE).stream().filter(text -> !live.contains(text)).collect(toSet())
            : live;
    if (used.size() != 1) {
      throw new LockstepException(
          "the table's rows do not show what %s holds in one that is %s"
              .formatted(column.name(), deleted ? "deleted" : "live"));
    }
    return used.iterator().next();
  }

  /** Enough of the column's values to tell whether each state has only one. */
  private Set<String> texts(Filter filter) {
    Set<String> found = new HashSet<>();
    stores
        .inspectors(Side.TARGET, new Projection(table.table(), table.fields(), table.key(), filter))
        .get(0)
        .group(
            Projection.Field.asStored(column),
            16,
            (value, rows) -> Stream.ofNullable(value.get(0)).forEach(found::add));
    return found;
  }
}
