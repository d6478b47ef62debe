package dev.lockstep.model;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row that differs, or columns that the target lacks.
 *
 * @param key empty for a finding about the schema
 * @param withheld whether the columns are only named, and their values left out
 * @param evidence null where no round was involved
 */
public record Finding(
    State state,
    String table,
    Map<String, @Nullable String> key,
    Type kind,
    Map<String, Values> columns,
    boolean withheld,
    @Nullable Evidence evidence,
    int rounds)
    implements Event {

  public enum State {
    OPEN,
    RESOLVED
  }

  public enum Type {
    MISSING,
    EXTRA,
    CHANGED,
    SCHEMA
  }

  /** One column's values. */
  public record Values(@Nullable String source, @Nullable String target) implements Serializable {}

  public Finding withEvidence(Evidence newEvidence, int newRounds) {
    return new Finding(state, table, key, kind, columns, withheld, newEvidence, newRounds);
  }

  public Finding withoutValues() {
    Map<String, Values> names = new LinkedHashMap<>();
    columns.keySet().forEach(name -> names.put(name, new Values(null, null)));
    return new Finding(state, table, key, kind, names, true, evidence, rounds);
  }

  public Finding resolved() {
    return new Finding(State.RESOLVED, table, key, kind, Map.of(), false, evidence, rounds);
  }
}
