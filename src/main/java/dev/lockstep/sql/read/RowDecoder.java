package dev.lockstep.sql.read;

import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.FilteredTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a result whose first columns are some fields of a table. */
public final class RowDecoder {
  /** A row is in memory several times over while it is read and compared. */
  private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private final TableName table;
  private final List<Dialect.Decoder> decoders;
  private final UnaryOperator<Row> conversion;

  public RowDecoder(FilteredTable relation, List<Projection.Field> fields) {
    this.table = relation.projection().table().name();
    this.decoders =
        fields.stream().map(field -> relation.dialect().decoder(field.column().type())).toList();
    this.conversion = ValueConversion.ofRows(fields);
  }

  public Row read(ResultSet result) throws SQLException {
    return conversion.apply(asStored(result));
  }

  /** The row before any conversion. */
  public Row asStored(ResultSet result) throws SQLException {
    @Nullable String[] values = new String[decoders.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = decoders.get(i).read(result, i + 1);
    }
    Row row = Row.of(values);
    if (row.weight() > MAX_BYTES) {
      throw new LockstepException(
          "%s has a row of %d MiB as text, and the limit is %d MiB, an eighth of the heap. Raise it, as in JAVA_OPTS=-Xmx8g, or ignore the column"
              .formatted(table, row.weight() >> 20, MAX_BYTES >> 20));
    }
    return row;
  }
}
