package dev.lockstep.model.spec;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a running watch has learnt of its tables, and all its tasks must agree on. The ledger holds
 * it, so its fields are a stored format.
 *
 * @param scope of the config under which the tables were {@code adopted}
 * @param adopted the pairs that a wildcard has come to stand for since the watch started
 */
public record Roster(String scope, List<TablePair> adopted, List<Cascade> cascades) {
  public static final Roster EMPTY = new Roster("", List.of(), List.of());

  /**
   * A foreign key whose cascades a log leaves out. Tables go by their ids, and columns by their
   * names in the source.
   *
   * @param onDelete whether a parent's delete changes the children, and {@code deletes} whether it
   *     removes them
   * @param signatures of the two tables' comparisons
   * @param since when the streams began to follow it; only a later sweep vouches for the child
   */
  public record Cascade(
      String child,
      List<String> columns,
      String parent,
      List<String> parentColumns,
      boolean onDelete,
      boolean deletes,
      String signatures,
      long since) {
    public Cascade since(long time) {
      return new Cascade(
          child, columns, parent, parentColumns, onDelete, deletes, signatures, time);
    }
  }

  /** The pairs that a watch started with, and those that have joined or replaced them. */
  public List<TablePair> with(List<TablePair> atStart) {
    Map<String, TablePair> byId = new LinkedHashMap<>();
    Stream.concat(atStart.stream(), adopted.stream()).forEach(pair -> byId.put(pair.id(), pair));
    return List.copyOf(byId.values());
  }

  /** The other tables from which a cascade can reach this one. */
  public Set<String> ancestorsOf(String table) {
    Set<String> found = new TreeSet<>(Set.of(table));
    for (boolean more = true; more; ) {
      more =
          found.addAll(
              cascades.stream()
                  .filter(cascade -> found.contains(cascade.child()))
                  .map(Cascade::parent)
                  .toList());
    }
    found.remove(table);
    return found;
  }
}
