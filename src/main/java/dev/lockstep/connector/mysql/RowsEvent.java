package dev.lockstep.connector.mysql;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Row;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A kind of event that holds rows, and how to read it. */
record RowsEvent(Action action, boolean extraHeader, boolean compressed) {
  enum Action {
    INSERT,
    UPDATE,
    DELETE,
    /** An update in which a JSON value may be given as edits. */
    PARTIAL_UPDATE
  }

  /** {@code absent} columns are not in the image; {@code unknown} ones are, but cannot be read. */
  @SuppressWarnings("ArrayRecordComponent") // It is filled in place, and never compared.
  private record Image(@Nullable String[] values, Set<Integer> absent, Set<Integer> unknown) {}

  private static final List<Action> ACTIONS = List.of(Action.INSERT, Action.UPDATE, Action.DELETE);

  static Optional<RowsEvent> ofType(int type) {
    return Optional.ofNullable(
        switch (type) {
          case 23, 24, 25 -> new RowsEvent(ACTIONS.get(type - 23), false, false);
          case 30, 31, 32 -> new RowsEvent(ACTIONS.get(type - 30), true, false);
          case 39 -> new RowsEvent(Action.PARTIAL_UPDATE, true, false);
          case 166, 167, 168 -> new RowsEvent(ACTIONS.get(type - 166), false, true);
          case 169, 170, 171 -> new RowsEvent(ACTIONS.get(type - 169), true, true);
          default -> null;
        });
  }

  void decode(BinlogBuffer body, TableMaps maps, Consumer<StreamEvent.OfTable> out)
      throws IOException {
    TableMaps.Mapped mapped = maps.get(body.little(6));
    if (mapped == null) {
      return;
    }
    List<BinlogValueDecoder.Cell> cells = mapped.cells();
    body.skip(2);
    body.skip(extraHeader ? body.little(2) - 2 : 0);
    if (cells == null || body.packed() != cells.size()) {
      out.accept(new StreamEvent.Truncated(mapped.table()));
      return;
    }
    BitSet first = body.bits(cells.size());
    BitSet second =
        action == Action.UPDATE || action == Action.PARTIAL_UPDATE
            ? body.bits(cells.size())
            : first;
    BinlogBuffer rows = compressed ? BinlogTransactions.inflate(body) : body;
    while (rows.remaining() > 0) {
      Image before = action == Action.INSERT ? null : image(rows, cells, first, Set.of());
      Image after =
          action == Action.DELETE ? null : image(rows, cells, second, edited(rows, cells));
      out.accept(change(mapped.table(), before, after));
    }
  }

  /** The JSON columns for which the coming image has edits in place of a value. */
  private Set<Integer> edited(BinlogBuffer rows, List<BinlogValueDecoder.Cell> cells) {
    if (action != Action.PARTIAL_UPDATE || (rows.packed() & 1) == 0) {
      return Set.of();
    }
    List<Integer> json =
        IntStream.range(0, cells.size()).filter(i -> cells.get(i).json()).boxed().toList();
    return rows.bits(json.size()).stream()
        .filter(bit -> bit < json.size())
        .mapToObj(json::get)
        .collect(toSet());
  }

  private static Image image(
      BinlogBuffer rows, List<BinlogValueDecoder.Cell> cells, BitSet present, Set<Integer> edited) {
    Image image = new Image(new String[cells.size()], new HashSet<>(0), new HashSet<>(0));
    BitSet nulls = rows.bits(present.get(0, cells.size()).cardinality());
    for (int column = 0, place = 0; column < cells.size(); column++) {
      if (!present.get(column)) {
        image.absent().add(column);
      } else if (!nulls.get(place++)) {
        BinlogBuffer stored = cells.get(column).take(rows);
        image.values()[column] =
            edited.contains(column) ? null : cells.get(column).decoder().apply(stored);
        if (image.values()[column] == null) {
          image.unknown().add(column);
        }
      }
    }
    return image;
  }

  /**
   * A session can ask for images without the columns that an update leaves, or an insert does not
   * name.
   */
  private static StreamEvent.Change change(
      TableName table, @Nullable Image before, @Nullable Image after) {
    Set<Integer> omitted = new HashSet<>(0);
    if (after != null) {
      for (int column : after.absent()) {
        if (before == null) {
          after.unknown().add(column);
        } else if (before.absent().contains(column) || before.unknown().contains(column)) {
          omitted.add(column);
        } else {
          after.values()[column] = before.values()[column];
        }
      }
    }
    return new StreamEvent.Change(
        table,
        before == null,
        before == null ? null : Row.of(before.values()),
        after == null ? null : Row.of(after.values()),
        omitted,
        after == null ? Set.of() : after.unknown());
  }
}
