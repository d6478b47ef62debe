package dev.lockstep.model.result;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Side;
import java.io.Serializable;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A row that differs, columns that the target lacks, or a table that is on one side only.
 *
 * @param key empty for a finding about the schema
 * @param withheld whether the columns are only named, and their values left out
 * @param evidence null where no round was involved
 * @param onlyIn for a finding about a whole table, the side that has it
 * @param shards those that hold its rows, on the sides that have shards
 * @param at when a watch wrote it to its ledger, in ISO 8601; null until then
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
    @Nullable Side onlyIn,
    List<String> shards,
    @Nullable String at)
    implements OutputRecord {

  /** Format 1 has no shards. */
  public Finding {
    shards = requireNonNullElse(shards, List.of());
  }

  public Finding(
      State state,
      String table,
      Map<String, @Nullable String> key,
      Type kind,
      Map<String, Values> columns,
      boolean withheld,
      @Nullable Evidence evidence,
      int rounds,
      @Nullable Side onlyIn) {
    this(state, table, key, kind, columns, withheld, evidence, rounds, onlyIn, List.of(), null);
  }

  public enum State {
    OPEN,
    RESOLVED
  }

  public enum Type {
    MISSING,
    EXTRA,
    CHANGED,
    SCHEMA,
    /**
     * Several rows have a key that should have one: they are in two shards, or tie as the latest.
     */
    DUPLICATE
  }

  /** One column's values, or {@link Excerpts} of them. */
  public record Values(@Nullable String source, @Nullable String target, boolean excerpts)
      implements Serializable {
    public Values(@Nullable String source, @Nullable String target) {
      this(source, target, false);
    }

    public Values abridged() {
      return new Values(Excerpts.against(source, target), Excerpts.against(target, source), true);
    }

    public long length() {
      return (long) StringUtils.length(source) + StringUtils.length(target);
    }
  }

  public static Finding ofTable(String table, Side onlyIn) {
    return new Finding(State.OPEN, table, Map.of(), Type.SCHEMA, Map.of(), false, null, 0, onlyIn);
  }

  public Finding withEvidence(Evidence newEvidence, int newRounds) {
    return new Finding(
        state, table, key, kind, columns, withheld, newEvidence, newRounds, onlyIn, shards, at);
  }

  public Finding withTime(@Nullable Instant time) {
    return new Finding(
        state,
        table,
        key,
        kind,
        columns,
        withheld,
        evidence,
        rounds,
        onlyIn,
        shards,
        Objects.toString(time, null));
  }

  public Finding withoutValues() {
    Map<String, Values> names = new LinkedHashMap<>();
    columns.keySet().forEach(name -> names.put(name, new Values(null, null)));
    return new Finding(state, table, key, kind, names, true, evidence, rounds, onlyIn, shards, at);
  }

  /** It names the columns that differed, but keeps no value. */
  public Finding resolved() {
    Map<String, Values> names =
        kind == Type.CHANGED || kind == Type.SCHEMA ? withoutValues().columns : Map.of();
    return new Finding(
        State.RESOLVED,
        table,
        key,
        kind,
        names,
        !names.isEmpty(),
        evidence,
        rounds,
        onlyIn,
        shards,
        null);
  }
}
