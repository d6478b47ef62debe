package dev.lockstep.repair;

import dev.lockstep.model.TableName;
import dev.lockstep.spi.Triggers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps the target's triggers from changing what a repair writes, as replication does. */
final class TriggerPolicy {
  private final Set<TableName> suspended = new HashSet<>();
  private final List<String> fired = new ArrayList<>();
  private final Optional<String> suspension;

  TriggerPolicy(Triggers triggers, List<TableMender> tables, boolean letFire) {
    Map<TableName, List<String>> found = new LinkedHashMap<>();
    tables.forEach(
        table -> found.put(table.target(), triggers.firedBy(table.target(), table.events())));
    found.values().removeIf(List::isEmpty);
    this.suspension = letFire || found.isEmpty() ? Optional.empty() : triggers.suspension();
    found.forEach(
        (table, names) -> {
          if (suspension.isPresent()) {
            suspended.add(table);
          } else {
            names.forEach(name -> fired.add(name + " on " + table));
          }
        });
  }

  /** The triggers that will fire. */
  List<String> fired() {
    return fired;
  }

  /** What a transaction that writes the table begins with. */
  Stream<String> preamble(TableName table) {
    return suspension.stream().filter(statement -> suspended.contains(table));
  }
}
