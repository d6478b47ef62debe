package dev.lockstep.emulator;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableReference;
import com.google.api.services.bigquery.model.TableSchema;
import com.google.zetasql.Value;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A table, with every version of its rows. */
final class Stored {
  private static final AtomicLong CLOCK = new AtomicLong();

  final Table definition;
  private final NavigableMap<Long, List<List<Value>>> versions = new TreeMap<>();

  private final NavigableMap<Long, List<TableFieldSchema>> formerFields = new TreeMap<>();

  /** Whether it has row access policies. Those of the emulator let every row through. */
  volatile boolean guarded;

  /** Whether the account may reach it only through a view. */
  volatile boolean concealed;

  /** How the service refuses to change or delete its rows, if it does. */
  volatile Refusal unchangeable;

  Stored(Table definition) {
    this.definition = definition;
    write(List.of());
  }

  /** Microseconds, and never the same twice. */
  static long now() {
    return CLOCK.updateAndGet(
        last -> Math.max(last + 1, ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now())));
  }

  static String name(TableReference table) {
    return table.getProjectId() + "." + table.getDatasetId() + "." + table.getTableId();
  }

  List<TableFieldSchema> fields() {
    return definition.getSchema().getFields();
  }

  /** Time travel gives the definition of its moment too. */
  synchronized List<TableFieldSchema> fieldsAt(long micros) {
    var ended = formerFields.higherEntry(micros);
    return ended == null ? fields() : ended.getValue();
  }

  synchronized void redefine(TableSchema schema) {
    formerFields.put(now(), fields());
    definition.setSchema(schema);
  }

  List<List<Value>> rows() {
    return rowsAt(Long.MAX_VALUE);
  }

  /** A column that was added since a row was written is NULL in it. */
  synchronized List<List<Value>> rowsAt(long micros) {
    var version = versions.floorEntry(micros);
    if (version == null) {
      throw Refusal.invalid(
          "Invalid snapshot time for table " + name(definition.getTableReference()));
    }
    List<TableFieldSchema> fields = fieldsAt(micros);
    return version.getValue().stream()
        .map(
            row ->
                row.size() == fields.size()
                    ? row
                    : Stream.concat(
                            row.stream(),
                            fields.stream()
                                .skip(row.size())
                                .map(field -> Value.createNullValue(Values.type(field))))
                        .toList())
        .toList();
  }

  synchronized void write(List<List<Value>> rows) {
    versions.put(now(), rows);
    definition
        .setNumRows(BigInteger.valueOf(rows.size()))
        .setNumBytes(rows.stream().flatMap(List::stream).mapToLong(Values::bytes).sum());
  }
}
