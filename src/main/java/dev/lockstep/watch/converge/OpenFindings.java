package dev.lockstep.watch.converge;

import dev.lockstep.model.Key;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OutputRecord;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A table's open findings, and the count of those that there is no room for. */
final class OpenFindings {
  private final String table;
  private final int maxOpen;
  private final StateMap<Key, Finding> rows;
  private final ConvergerEffects effects;

  /**
   * Open in the ledger, with no room or no key to follow them by. Only a sweep can find them again.
   */
  private final Map<Map<String, @Nullable String>, Finding> unfollowed = new HashMap<>();

  private long open;
  private long unlisted;
  private long unlistedBefore;
  private boolean overflowAnnounced;
  private @Nullable Finding schema;

  OpenFindings(
      String table,
      int maxOpen,
      StateMap<Key, Finding> rows,
      ConvergerState.Findings saved,
      ConvergerEffects effects) {
    this.table = table;
    this.maxOpen = maxOpen;
    this.rows = rows;
    this.effects = effects;
    this.open = saved.open();
    this.unlisted = saved.unlisted();
    this.unlistedBefore = saved.unlistedBefore();
    this.overflowAnnounced = saved.overflowAnnounced();
    this.schema = saved.schema();
  }

  ConvergerState.Findings save() {
    return new ConvergerState.Findings(open, unlisted, unlistedBefore, overflowAnnounced, schema);
  }

  boolean concernsSchema() {
    return schema != null;
  }

  long count() {
    return open + (schema == null ? 0 : 1);
  }

  boolean isFull() {
    return open >= maxOpen;
  }

  boolean hasRoomToSpare() {
    return open <= maxOpen / 2;
  }

  long unlisted() {
    return Math.max(unlisted, unlistedBefore);
  }

  boolean isOpen(Key key) {
    return open > 0 && rows.get(key) != null;
  }

  void forEachKey(Consumer<Key> action) {
    if (open > 0) {
      rows.forEach((key, finding) -> action.accept(key));
    }
  }

  /** Opens a finding. One that is open is announced again only if its kind or columns change. */
  void open(Key key, Finding finding) {
    Finding old = rows.get(key);
    if (old == null && isFull()) {
      unlisted++;
    } else if (!isAlike(old, finding)) {
      open += old == null ? 1 : 0;
      unfollowed.remove(finding.key());
      rows.put(key, finding);
      effects.announce(finding);
    }
  }

  /** Whether users have already heard of this very difference. */
  boolean isOpenAs(Key key, Finding finding) {
    return open > 0 && isAlike(rows.get(key), finding);
  }

  private static boolean isAlike(@Nullable Finding old, Finding finding) {
    return old != null
        && old.kind() == finding.kind()
        && old.columns().keySet().equals(finding.columns().keySet());
  }

  void resolve(Key key, Evidence evidence) {
    Finding finding = open > 0 ? rows.get(key) : null;
    if (finding != null) {
      rows.remove(key);
      open--;
      effects.announce(finding.withEvidence(evidence, 1).resolved());
    }
  }

  /** Closes every finding about a row, because its key no longer names one. */
  void withdrawAll() {
    resolveUnfollowed();
    if (open > 0) {
      rows.forEach((key, finding) -> effects.announce(finding.resolved()));
      rows.clear();
      open = 0;
    }
  }

  /** Opens, changes or (given null) resolves the finding about the schema. */
  void setSchema(@Nullable Finding finding) {
    if (finding != null && !finding.equals(schema)) {
      effects.announce(finding);
    } else if (finding == null && schema != null) {
      effects.announce(schema.resolved());
    }
    schema = finding;
  }

  /** Counts a differing row that is not followed. The table needs another sweep to be in sync. */
  void countUnlisted() {
    unlisted++;
  }

  void sweepOrdered() {
    unlistedBefore = unlisted();
    unlisted = 0;
  }

  void sweepCompleted() {
    unlistedBefore = 0;
  }

  /** Called when a sweep is complete and its doubts are settled, so that the count is whole. */
  void announceOverflow() {
    if (!overflowAnnounced && isFull() && unlisted > 0) {
      effects.announce(new OutputRecord.Overflow(table, open, unlisted));
      overflowAnnounced = true;
    } else if (unlisted() == 0 && hasRoomToSpare()) {
      overflowAnnounced = false;
    }
  }

  /** Called once every doubt is settled, so that those that still differ have been opened again. */
  void resolveUnfollowed() {
    unfollowed.values().forEach(finding -> effects.announce(finding.resolved()));
    unfollowed.clear();
  }

  /**
   * Squares the restored state with the ledger, which did not roll back. Users have heard what the
   * ledger holds, so its word stands, and only what it has never known is announced.
   */
  void reconcile(List<Finding> inLedger, Function<Finding, Optional<Key>> keyOf) {
    Map<Map<String, @Nullable String>, Finding> unmatched = new LinkedHashMap<>();
    inLedger.forEach(finding -> unmatched.put(finding.key(), finding));
    Map<Key, Optional<Finding>> changed = new HashMap<>();
    rows.forEach(
        (key, finding) -> {
          Optional<Finding> word = lastWord(finding, unmatched.remove(finding.key()));
          if (!word.equals(Optional.of(finding))) {
            changed.put(key, word);
          }
        });
    changed.forEach(
        (key, word) ->
            word.ifPresentOrElse(
                finding -> rows.put(key, finding),
                () -> {
                  rows.remove(key);
                  open--;
                }));
    Finding ofSchema = unmatched.remove(Map.<String, @Nullable String>of());
    schema = schema == null ? ofSchema : lastWord(schema, ofSchema).orElse(null);
    for (Finding finding : unmatched.values()) {
      Optional<Key> key = keyOf.apply(finding);
      if (key.isPresent() && !isFull()) {
        rows.put(key.get(), finding);
        open++;
      } else {
        unfollowed.put(finding.key(), finding);
      }
    }
  }

  /** Empty if a finding that the state holds has since been resolved. */
  private Optional<Finding> lastWord(Finding restored, @Nullable Finding inLedger) {
    if (inLedger != null || effects.wasResolved(restored)) {
      return Optional.ofNullable(inLedger);
    }
    effects.announce(restored);
    return Optional.of(restored);
  }
}
