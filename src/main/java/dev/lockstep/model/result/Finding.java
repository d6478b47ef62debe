package dev.lockstep.model.result;

import dev.lockstep.model.Side;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row that differs, columns that the target lacks, or a table that is on one side only.
 *
 * @param key empty for a finding about the schema
 * @param withheld whether the columns are only named, and their values left out
 * @param evidence null where no round was involved
 * @param onlyIn for a finding about a whole table, the side that has it
 */
public record Finding(
    State state,
    String table,
    Map<String, @Nullable String> key,
    Type kind,
    Map<String, Values> columns,
    boolean withheld,
    @Nullable Evidence evidence,
    int rounds,
    @Nullable Side onlyIn)
    implements OutputRecord {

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

  public static Finding ofTable(String table, Side onlyIn) {
    return new Finding(State.OPEN, table, Map.of(), Type.SCHEMA, Map.of(), false, null, 0, onlyIn);
  }

  public Finding withEvidence(Evidence newEvidence, int newRounds) {
    return new Finding(state, table, key, kind, columns, withheld, newEvidence, newRounds, onlyIn);
  }

  public Finding withoutValues() {
    Map<String, Values> names = new LinkedHashMap<>();
    columns.keySet().forEach(name -> names.put(name, new Values(null, null)));
    return new Finding(state, table, key, kind, names, true, evidence, rounds, onlyIn);
  }

  public Finding resolved() {
    return new Finding(State.RESOLVED, table, key, kind, Map.of(), false, evidence, rounds, onlyIn);
  }
}
