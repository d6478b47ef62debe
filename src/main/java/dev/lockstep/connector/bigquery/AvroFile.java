package dev.lockstep.connector.bigquery;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.write.Warehouse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Rows as compressed Avro, in a file that only its owner can read and that goes when closed or
 * killed.
 */
final class AvroFile implements AutoCloseable {
  /** The column of a staged row that only names a key. */
  static final Column GONE =
      new Column("lockstep_gone", TypeMapping.BOOL.plain(), false, null, null, null);

  /** BigQuery takes blocks of 16 MB, and a block ends with the row that fills it. */
  private static final int BLOCK_BYTES = 1 << 19;

  private static final int MAX_ROW_BYTES = 15_000_000;

  /** Hands over its bytes without a copy. */
  private static final class Buffer extends ByteArrayOutputStream {
    ByteBuffer bytes() {
      return ByteBuffer.wrap(buf, 0, count);
    }
  }

  private final Projection rows;
  private final boolean staged;
  private final List<Column> columns = new ArrayList<>();
  private final AvroColumnWriter.Writer[] writers;
  private final Buffer row = new Buffer();
  private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(row, null);
  private final DataFileWriter<Object> blocks = new DataFileWriter<>(new GenericDatumWriter<>());
  private final FileChannel file;
  private long count;

  /**
   * @param rows whose fields' counterparts are the table's columns
   * @param staged whether the rows are for a staging table, in which all columns may be NULL
   */
  AvroFile(Projection rows, boolean staged) {
    this.rows = rows;
    this.staged = staged;
    this.writers = new AvroColumnWriter.Writer[rows.fields().size()];
    List<Schema.Field> fields = new ArrayList<>();
    for (Projection.Field field : rows.fields()) {
      Column column = field.counterpart();
      AvroColumnWriter cell =
          AvroColumnWriter.of(field)
              .orElseThrow(
                  () ->
                      new LockstepException(
                          "%s: column %s is %s, which cannot be loaded into %s unchanged. Make it STRING there, or ignore it"
                              .formatted(
                                  rows.table().name(),
                                  column.name(),
                                  field.column().declared(),
                                  column.declared())));
      boolean nullable = column.nullable() || staged;
      writers[columns.size()] = cell.writer();
      columns.add(new Column(column.name(), column.type(), nullable, null, null, null));
      fields.add(
          new Schema.Field(
              column.name(),
              nullable
                  ? Schema.createUnion(Schema.create(Schema.Type.NULL), cell.schema())
                  : cell.schema()));
    }
    if (staged) {
      columns.add(GONE);
      fields.add(new Schema.Field(GONE.name(), Schema.create(Schema.Type.BOOLEAN)));
    }
    try {
      file =
          FileChannel.open(
              Files.createTempFile("lockstep", ".avro"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      blocks
          .setCodec(CodecFactory.snappyCodec())
          .setSyncInterval(BLOCK_BYTES)
          .create(
              Schema.createRecord("row", null, null, false, fields),
              Channels.newOutputStream(file));
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  List<Column> columns() {
    return columns;
  }

  long rows() {
    return count;
  }

  void add(Row values) {
    write(values, false);
  }

  /** Adds a row that has only the key of this one, and is marked {@link #GONE}. */
  void drop(Row values) {
    write(
        new Row(
            IntStream.range(0, writers.length)
                .<@Nullable String>mapToObj(i -> rows.key().contains(i) ? values.get(i) : null)
                .toList()),
        true);
  }

  private void write(Row values, boolean gone) {
    try {
      // An unfit row may have left its first values behind.
      encoder.flush();
      row.reset();
      for (int i = 0; i < writers.length; i++) {
        write(values, i);
      }
      if (staged) {
        encoder.writeBoolean(gone);
      }
      encoder.flush();
      if (row.size() > MAX_ROW_BYTES) {
        int widest =
            IntStream.range(0, writers.length)
                .boxed()
                .max(Comparator.comparing(i -> StringUtils.length(values.get(i))))
                .orElseThrow();
        throw unfit(values, widest, "its row is over 15 MB");
      }
      blocks.appendEncoded(row.bytes());
      count++;
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  private void write(Row values, int column) throws IOException {
    String value = values.get(column);
    if (columns.get(column).nullable()) {
      encoder.writeIndex(value == null ? 0 : 1);
    } else if (value == null) {
      throw unfit(values, column, "it is NULL");
    }
    try {
      if (value != null) {
        writers[column].write(value, encoder);
      }
    } catch (AvroColumnWriter.Unfit unfit) {
      throw unfit(values, column, String.valueOf(unfit.getMessage()));
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException unparsed) {
      throw unfit(values, column, "it is no value of that type");
    }
  }

  private LockstepException unfit(Row values, int column, String why) {
    String key =
        rows.key().stream()
            .map(
                i ->
                    rows.fields().get(i).column().name()
                        + "="
                        + StringUtils.abbreviate(values.get(i), 200))
            .collect(joining(" "));
    return new Warehouse.UnfitValueException(
        "%s, key %s: BigQuery's %s cannot hold the value of column %s, as %s. Mend the value, ignore the column, or give it a type that can, such as STRING"
            .formatted(
                rows.table().name(),
                key,
                columns.get(column).declared(),
                rows.fields().get(column).column().name(),
                why));
  }

  /** The whole file so far. */
  FileChannel finish() {
    try {
      blocks.flush();
      return file;
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  static LockstepException failed(IOException failure) {
    return new LockstepException(
        "cannot keep a range in "
            + System.getProperty("java.io.tmpdir")
            + ": "
            + failure.getMessage()
            + ". Free some space there, or set -Djava.io.tmpdir in JAVA_OPTS",
        failure);
  }
}
