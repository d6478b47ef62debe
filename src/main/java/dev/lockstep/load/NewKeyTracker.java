package dev.lockstep.load;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows the new keys on one table's stream, and says when they should be loaded. It keeps nothing
 * over a restart, after which it knows that it may have missed some.
 */
public final class NewKeyTracker {
  /** What to do next. */
  public sealed interface Cycle {}

  /** No new key has come, so every row up to this position is loaded. */
  public record Idle(Position upTo) implements Cycle {}

  /** New keys have come up to this position, and none was below {@code lowest}. */
  public record Known(Position upTo, Key lowest) implements Cycle {}

  /** Any range may have new keys. */
  public record Blind() implements Cycle {}

  private final long everyMillis;
  private final long batchRows;
  private @Nullable Projection source;
  private @Nullable Comparator<Key> order;
  private String catalog = "";
  private List<String> layout = List.of();
  private Position reached = Position.NONE;
  private boolean streamed;
  private boolean blind = true;
  private @Nullable Key lowest;
  private long count;
  private long loading;
  private long notBefore;

  public NewKeyTracker(Duration every, long batchRows) {
    this.everyMillis = every.toMillis();
    this.batchRows = batchRows;
  }

  /**
   * {@code stamp} changes with the definition, and {@code tellsAll} is whether the stream shows
   * every new row.
   */
  public void define(PairDefinition definition, String stamp, boolean tellsAll) {
    if (!stamp.equals(catalog) || tellsAll != streamed) {
      source = new Comparison(definition).projection(Side.SOURCE);
      order = KeyOrder.of(source).orElse(KeyOrder.NONE);
      catalog = stamp;
      streamed = tellsAll;
      blind = true;
    }
    // The table can be seen, so whatever may have been missed need not wait.
    if (blind) {
      notBefore = 0;
    }
  }

  public void accept(StreamEvent event) {
    if (event instanceof StreamEvent.Reached now) {
      reached = now.position();
    } else if (event instanceof StreamEvent.ColumnLayout now) {
      layout = now.columns();
    } else if (event instanceof StreamEvent.Change change) {
      onChange(change);
    } else if (!(event instanceof StreamEvent.Interrupted)) {
      reached = Position.NONE;
      blind = true;
    }
  }

  private void onChange(StreamEvent.Change change) {
    Row after = change.after();
    Row before = change.before();
    if (after == null || (!change.insert() && before == null)) {
      return;
    }
    Key key = keyOf(after);
    if (key == null || order == null) {
      blind = true;
    } else if (before == null || !key.equals(keyOf(before))) {
      lowest = lowest == null || order.compare(key, lowest) < 0 ? key : lowest;
      count++;
    }
  }

  private @Nullable Key keyOf(Row streamedRow) {
    List<@Nullable String> parts = new ArrayList<>();
    for (String column : source == null ? List.<String>of() : source.keyNames()) {
      int place = layout.indexOf(column);
      parts.add(place < 0 ? null : streamedRow.get(place));
    }
    return parts.isEmpty() || parts.contains(null) ? null : new Key(parts);
  }

  /** Says that the last cycle failed, or that the table cannot be seen. */
  public void lose() {
    blind = true;
  }

  /** Says that the last cycle has loaded its rows. */
  public void landed() {
    loading = 0;
  }

  /** The new rows that have been seen, and are not loaded yet. */
  public long backlog() {
    return loading + count;
  }

  /** A range closes when it has a batch of rows, or has waited long enough. */
  public Optional<Cycle> next(long now) {
    boolean unknown = blind || !streamed;
    if (!unknown && lowest == null) {
      return Optional.of(new Idle(reached));
    }
    if (now < notBefore && (unknown || count < batchRows)) {
      return Optional.empty();
    }
    Cycle cycle = unknown ? new Blind() : new Known(reached, requireNonNull(lowest));
    blind = false;
    lowest = null;
    loading += count;
    count = 0;
    notBefore = now + everyMillis;
    return Optional.of(cycle);
  }
}
