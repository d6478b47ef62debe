package dev.lockstep.emulator;

import static java.util.Objects.requireNonNullElse;

import com.google.api.services.bigquery.model.JobConfigurationLoad;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.protobuf.ByteString;
import com.google.zetasql.Value;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;

/** Reads an upload by the service's table of Avro conversions. */
final class AvroLoad {
  private static final int MAX_BLOCK_BYTES = 16_000_000;

  private AvroLoad() {}

  /** Goes through the blocks without decoding their rows. */
  static long count(InputStream upload) throws IOException {
    long rows = 0;
    try (DataFileStream<GenericRecord> file =
        new DataFileStream<>(upload, new GenericDatumReader<>())) {
      while (file.hasNext()) {
        rows += file.getBlockCount();
        if (file.nextBlock().remaining() > MAX_BLOCK_BYTES) {
          throw Refusal.invalid("Avro block is too large");
        }
      }
    }
    return rows;
  }

  static List<List<Value>> rows(
      InputStream upload, JobConfigurationLoad load, List<TableFieldSchema> fields)
      throws IOException {
    try (DataFileStream<GenericRecord> file =
        new DataFileStream<>(upload, new GenericDatumReader<>())) {
      if (!"AVRO".equals(load.getSourceFormat())
          || !Boolean.TRUE.equals(load.getUseAvroLogicalTypes())
          || "null".equals(file.getMetaString("avro.codec"))) {
        throw Refusal.invalid("The emulator loads only compressed Avro, with its logical types");
      }
      for (Schema.Field given : file.getSchema().getFields()) {
        TableFieldSchema field =
            fields.stream()
                .filter(each -> each.getName().equalsIgnoreCase(given.name()))
                .findFirst()
                .orElseThrow(
                    () -> Refusal.invalid("Cannot add fields (field: " + given.name() + ")"));
        boolean nullable = given.schema().isUnion();
        if (!typeOf(nullable ? given.schema().getTypes().get(1) : given.schema(), load)
                .equals(Values.typeName(field))
            || (nullable && "REQUIRED".equals(field.getMode()))) {
          throw Refusal.invalid("Field " + given.name() + " has changed type or mode");
        }
      }
      List<List<Value>> rows = new ArrayList<>();
      for (GenericRecord row : file) {
        rows.add(
            fields.stream()
                .map(
                    field ->
                        value(
                            field,
                            row.hasField(field.getName()) ? datum(row, field.getName()) : null))
                .toList());
      }
      return rows;
    }
  }

  private static Object datum(GenericRecord row, String name) {
    Schema schema = row.getSchema().getField(name).schema();
    return row.get(name) instanceof ByteBuffer bytes
            && (schema.isUnion() ? schema.getTypes().get(1) : schema).getLogicalType()
                instanceof LogicalTypes.Decimal decimal
        ? new BigDecimal(
            new BigInteger(ByteString.copyFrom(bytes).toByteArray()), decimal.getScale())
        : row.get(name);
  }

  private static String typeOf(Schema schema, JobConfigurationLoad load) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      boolean small = decimal.getScale() <= 9 && decimal.getPrecision() - decimal.getScale() <= 29;
      return small || !load.getDecimalTargetTypes().contains("BIGNUMERIC")
          ? "NUMERIC"
          : "BIGNUMERIC";
    }
    return switch (requireNonNullElse(
        schema.getProp("logicalType"),
        requireNonNullElse(schema.getProp("sqlType"), schema.getName()))) {
      case "boolean" -> "BOOL";
      case "int", "long" -> "INT64";
      case "float", "double" -> "FLOAT64";
      case "bytes" -> "BYTES";
      case "string" -> "STRING";
      case "JSON" -> "JSON";
      case "date" -> "DATE";
      case "time-micros" -> "TIME";
      case "timestamp-micros" -> "TIMESTAMP";
      case "local-timestamp-micros" -> "DATETIME";
      default -> throw Refusal.invalid("The emulator does not load " + schema);
    };
  }

  private static Value value(TableFieldSchema field, Object datum) {
    if (datum == null) {
      if ("REQUIRED".equals(field.getMode())) {
        throw Refusal.invalid("Required field " + field.getName() + " cannot be null");
      }
      return Value.createNullValue(Values.type(field));
    }
    return switch (Values.typeName(field)) {
      case "BOOL" -> Value.createBoolValue((Boolean) datum);
      case "INT64" -> Value.createInt64Value((Long) datum);
      case "FLOAT64" -> Value.createDoubleValue((Double) datum);
      case "NUMERIC" -> Value.createNumericValue(rounded((BigDecimal) datum, field));
      case "BIGNUMERIC" -> Value.createBigNumericValue(rounded((BigDecimal) datum, field));
      case "BYTES" -> Value.createBytesValue(ByteString.copyFrom((ByteBuffer) datum));
      case "JSON" -> Value.createJsonValue(datum.toString());
      case "DATE" -> Value.createDateValue((Integer) datum);
      case "TIME" -> Value.createTimeValue(LocalTime.ofNanoOfDay((Long) datum * 1000));
      case "TIMESTAMP" -> Value.createTimestampValueFromUnixMicros((Long) datum);
      case "DATETIME" ->
          Value.createDatetimeValue(
              LocalDateTime.ofInstant(
                  Instant.EPOCH.plus((Long) datum, ChronoUnit.MICROS), ZoneOffset.UTC));
      default -> Value.createStringValue(datum.toString());
    };
  }

  /** A column with a scale rounds to it without a word. */
  private static BigDecimal rounded(BigDecimal number, TableFieldSchema field) {
    return field.getScale() == null
        ? number
        : number.setScale(field.getScale().intValue(), RoundingMode.HALF_UP);
  }
}
