package dev.lockstep.diff.repair;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.write.TriggerCatalog;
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
  private final Map<TableRepairer, String> unpreventable = new LinkedHashMap<>();
  private final Optional<String> suspension;

  TriggerPolicy(TriggerCatalog triggers, List<TableRepairer> tables, boolean letFire) {
    Map<TableRepairer, List<String>> found = new LinkedHashMap<>();
    for (TableRepairer table : tables) {
      found.put(table, triggers.firedBy(table.target(), table.events()));
      triggers
          .unpreventable(table.target(), table.events())
          .ifPresent(why -> unpreventable.put(table, why));
    }
    found.values().removeIf(List::isEmpty);
    this.suspension = letFire || found.isEmpty() ? Optional.empty() : triggers.suspension();
    found.forEach(
        (table, names) -> {
          if (suspension.isPresent()) {
            suspended.add(table.target());
            table.checks().standInForForeignKeys();
          } else {
            names.forEach(name -> fired.add(name + " on " + table.target()));
          }
        });
  }

  /** What to tell the user before anything is written. */
  Stream<String> notes() {
    return Stream.concat(
        fired.stream().map(trigger -> "the statements fire the trigger " + trigger),
        unpreventable.values().stream());
  }

  /**
   * Refuses to fire a trigger that is known, and has the writes checked for those that may fire.
   */
  void enforce() {
    if (!fired.isEmpty()) {
      throw new LockstepException(
          "nothing was repaired, as it would fire the trigger "
              + String.join(", and ", fired)
              + ", which may change what is written. Disable it, or in PostgreSQL use an account"
              + " that may set session_replication_role, or give --fire-triggers");
    }
    unpreventable.keySet().forEach(table -> table.checks().guardAgainstTriggers());
  }

  /** What a transaction that writes the table begins with. */
  Stream<String> preamble(TableName table) {
    return suspension.stream().filter(statement -> suspended.contains(table));
  }
}
