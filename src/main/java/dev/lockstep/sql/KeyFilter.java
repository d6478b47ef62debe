package dev.lockstep.sql;

import dev.lockstep.model.Key;
import dev.lockstep.model.Projection;
import java.util.List;

/**
 * Makes a condition that every row with one of some keys meets. Keys are canonical and may have
 * come from the other side, so a column is tested only in a way that cannot miss or fail, and else
 * not at all.
 */
@FunctionalInterface
public interface KeyFilter {
  /** {@code keys} are not empty, and hold values of these fields, none of which is converted. */
  Sql of(List<Projection.Field> fields, List<Key> keys);
}
