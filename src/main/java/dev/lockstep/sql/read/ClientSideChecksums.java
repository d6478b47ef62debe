package dev.lockstep.sql.read;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import java.util.List;

/**
 * Portable checksums that are worked out from the rows, for a store that cannot sum them itself.
 */
record ClientSideChecksums(SqlReader reader, long seed) {
  List<Checksum> of(RowSelection selection) {
    if (selection instanceof RowSelection.Ranges some) {
      return some.leaves().stream()
          .map(leaf -> sum(new RowSelection.Ranges(List.of(leaf), some.upTo())))
          .toList();
    }
    if (selection instanceof RowSelection.Buckets) {
      throw new IllegalArgumentException("only the store can sort rows into buckets");
    }
    return List.of(sum(RowSelection.Ranges.of(KeyRange.ALL)));
  }

  private Checksum sum(RowSelection.Ranges leaf) {
    List<Projection.Field> fields = reader.relation().projection().fields();
    RowDecoder decoder = new RowDecoder(reader.relation(), fields);
    Checksum[] sum = {Checksum.EMPTY};
    reader.database().stream(
        List.of(),
        reader.ranges().rows(reader.relation().selected(fields), leaf),
        result -> {
          Row row = decoder.asStored(result);
          sum[0] = sum[0].plus(new Checksum(1, PortableFingerprint.hash(fields, row, seed)));
          return row.weight();
        });
    return sum[0];
  }
}
