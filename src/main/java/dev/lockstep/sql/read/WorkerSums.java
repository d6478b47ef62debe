package dev.lockstep.sql.read;

import dev.lockstep.compare.Portable;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.Selection;
import java.util.List;

/**
 * Portable checksums that are worked out from the rows, for a store that cannot sum them itself.
 */
record WorkerSums(SqlReader reader, long seed) {
  List<Checksum> of(Selection selection) {
    if (selection instanceof Selection.Ranges some) {
      return some.leaves().stream()
          .map(leaf -> sum(new Selection.Ranges(List.of(leaf), some.upTo())))
          .toList();
    }
    if (selection instanceof Selection.Buckets) {
      throw new IllegalArgumentException("only the store can sort rows into buckets");
    }
    return List.of(sum(Selection.Ranges.of(KeyRange.ALL)));
  }

  private Checksum sum(Selection.Ranges leaf) {
    List<Projection.Field> fields = reader.relation().projection().fields();
    RowDecoder decoder = new RowDecoder(reader.relation(), fields);
    Checksum[] sum = {Checksum.EMPTY};
    reader.database().stream(
        List.of(),
        reader.ranges().rows(reader.relation().selected(fields), leaf),
        result -> {
          Row row = decoder.asStored(result);
          sum[0] = sum[0].plus(new Checksum(1, Portable.hash(fields, row, seed)));
          return row.weight();
        });
    return sum[0];
  }
}
