package dev.lockstep.sql.read;

import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.AdaptiveBatchSize;
import dev.lockstep.sql.FilteredTable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Goes through a whole table in queries of about a second, by ranges in the order of its own index.
 * That order need not be the other side's.
 */
final class SlicedTableScan {
  private static final int STEP = 4096;

  private SlicedTableScan() {}

  /** Whether the table has an order to go by. A database in a file is held by no one's snapshot. */
  static boolean serve(SqlReader reader) {
    FilteredTable relation = reader.relation();
    return reader.database().isServer()
        && relation.projection().keyIsIndexed()
        && relation.projection().keyIsStored()
        && relation.key().stream()
            .allMatch(
                column ->
                    column.order() != null
                        && !column.nullable()
                        && !relation.dialect().isAmbiguous(column, "?"));
  }

  static void forEach(SqlReader reader, Consumer<KeyRange> query) {
    // Bounds must be as they are stored, not as they are converted for the other side.
    List<Projection.Field> key =
        reader.relation().key().stream().map(Projection.Field::asStored).toList();
    Optional<List<Row>> sample = reader.sample(null, STEP, key);
    AdaptiveBatchSize batchSize = AdaptiveBatchSize.inBulk(STEP, reader.isScattered());
    Key lower = null;
    int passed = 0;
    do {
      int steps = (int) Math.max(1, batchSize.rows() / STEP);
      passed += steps;
      Stream<Row> end =
          sample.isPresent()
              ? sample.get().stream().skip(passed - 1)
              : reader.cut(new KeyRange(lower, null), steps * STEP, 1, key).stream();
      Key upper = end.findFirst().map(row -> new Key(row.values())).orElse(null);
      long began = System.nanoTime();
      query.accept(new KeyRange(lower, upper));
      batchSize.record((long) steps * STEP, System.nanoTime() - began);
      lower = upper;
    } while (lower != null);
  }
}
