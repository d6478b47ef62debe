package dev.lockstep.model;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row that differs, or columns that the target lacks.
 *
 * @param key empty for a finding about the schema
 * @param evidence null where no round was involved
 */
public record Finding(
    State state,
    String table,
    Map<String, @Nullable String> key,
    Type kind,
    Map<String, Values> columns,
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

  /** One column's values. Both are null when values are withheld. */
  public record Values(@Nullable String source, @Nullable String target) implements Serializable {}

  public Finding withEvidence(Evidence newEvidence, int newRounds) {
    return new Finding(state, table, key, kind, columns, newEvidence, newRounds);
  }

  public Finding withoutValues() {
    Map<String, Values> names = new LinkedHashMap<>();
    columns.keySet().forEach(name -> names.put(name, new Values(null, null)));
    return new Finding(state, table, key, kind, names, evidence, rounds);
  }

  public Finding resolved() {
    return new Finding(State.RESOLVED, table, key, kind, Map.of(), evidence, rounds);
  }
}
