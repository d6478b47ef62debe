package dev.lockstep.watch.pipeline;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A record of Debezium's, as the JSON converter writes it: with or without its schema, and in its
 * envelope or unwrapped.
 *
 * @param row null for a delete; a value that cannot be read without a schema is left out
 */
record DebeziumRecord(String operation, @Nullable Map<String, @Nullable String> row) {
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();
  private static final Map<String, String> OPERATIONS =
      Map.of("c", "insert", "u", "update", "d", "delete", "r", "snapshot");

  /** A value and its schema, which may be missing. */
  private record Typed(JsonNode value, JsonNode schema) {
    static Typed parse(byte[] bytes) {
      try {
        JsonNode json = JSON.readTree(bytes);
        return json.size() == 2 && json.has("schema") && json.has("payload")
            ? new Typed(json.path("payload"), json.path("schema"))
            : new Typed(json, JSON.missingNode());
      } catch (IOException other) {
        throw new LockstepException(
            "the topic's records are not JSON. trace reads those of the JSON converter only");
      }
    }

    Typed field(String name) {
      return new Typed(
          value.path(name),
          schema
              .path("fields")
              .valueStream()
              .filter(field -> field.path("field").asText().equals(name))
              .findFirst()
              .orElse(JSON.missingNode()));
    }
  }

  static DebeziumRecord read(byte @Nullable [] bytes, List<Column> columns) {
    Typed record = bytes == null ? null : Typed.parse(bytes);
    if (record == null || record.value().isNull()) {
      return new DebeziumRecord("tombstone", null);
    }
    boolean envelope = record.value().has("op") && record.value().has("source");
    Typed row = envelope ? record.field("after") : record;
    boolean deleted = !row.value().isObject() || row.value().path("__deleted").asBoolean();
    return new DebeziumRecord(
        envelope
            ? OPERATIONS.getOrDefault(record.value().path("op").asText(), "other")
            : deleted ? "delete" : "upsert",
        deleted ? null : values(row, columns));
  }

  /** The values of these columns in a record's key. */
  static Map<String, @Nullable String> key(byte[] bytes, List<Column> columns) {
    Typed key = Typed.parse(bytes);
    if (key.value().isObject() || columns.size() > 1) {
      return values(key, columns);
    }
    // A transform has taken the key's one field out of its struct.
    return text(key, columns.get(0))
        .<Map<String, @Nullable String>>map(
            text -> Collections.singletonMap(columns.get(0).name(), text))
        .orElse(Map.of());
  }

  private static Map<String, @Nullable String> values(Typed row, List<Column> columns) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (Column column : columns) {
      Typed field = row.field(column.name());
      if (field.value().isNull()) {
        values.put(column.name(), null);
      } else if (!field.value().isMissingNode()) {
        text(field, column).ifPresent(text -> values.put(column.name(), text));
      }
    }
    return values;
  }

  /** The value as Lockstep writes one of its column. */
  private static Optional<String> text(Typed field, Column column) {
    JsonNode value = field.value();
    String meaning =
        StringUtils.substringAfterLast("." + field.schema().path("name").asText(), ".");
    return switch (meaning) {
      case "Decimal" ->
          Optional.of(
              value.isNumber()
                  ? value.decimalValue().toPlainString()
                  : decimal(value, field.schema().path("parameters").path("scale").asInt()));
      case "Date" -> Optional.of(LocalDate.ofEpochDay(value.asLong()).toString());
      case "Timestamp", "MicroTimestamp", "NanoTimestamp" ->
          Optional.of(timestamp(Instant.EPOCH.plus(value.asLong(), unit(meaning))));
      case "Time", "MicroTime", "NanoTime" ->
          Optional.of(Duration.of(value.asLong(), unit(meaning)))
              .filter(time -> !time.isNegative() && time.toHours() < 24)
              .map(time -> DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(time)));
      default -> byColumn(value, field.schema().path("type").asText(), column);
    };
  }

  private static Optional<String> byColumn(JsonNode value, String type, Column column) {
    if (value.has("scale")) {
      return Optional.of(decimal(value.path("value"), value.path("scale").asInt()));
    } else if (!value.isValueNode()) {
      return Optional.empty();
    }
    return switch (column.kind()) {
      case BOOLEAN, INTEGER, FLOAT, TEXT, CHAR, SET, UUID, JSON -> Optional.of(value.asText());
      case DECIMAL ->
          Optional.of(value.asText()).filter(text -> value.isNumber() || type.equals("string"));
      case BINARY ->
          Optional.of(value.asText())
              .filter(text -> type.equals("bytes"))
              .map(text -> "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(text)));
      case DATE ->
          Optional.of(value)
              .filter(JsonNode::isInt)
              .map(days -> LocalDate.ofEpochDay(days.asLong()).toString());
      case TIMESTAMP_WITH_ZONE ->
          Optional.of(value.asText())
              .filter(text -> text.matches("\\d{4}-.*T.*Z"))
              .map(text -> timestamp(Instant.parse(text)) + "+00");
      default -> Optional.empty();
    };
  }

  private static String decimal(JsonNode unscaled, int scale) {
    return new BigDecimal(new BigInteger(Base64.getDecoder().decode(unscaled.asText())), scale)
        .toPlainString();
  }

  private static ChronoUnit unit(String meaning) {
    return meaning.startsWith("Micro")
        ? ChronoUnit.MICROS
        : meaning.startsWith("Nano") ? ChronoUnit.NANOS : ChronoUnit.MILLIS;
  }

  private static String timestamp(Instant time) {
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME
        .format(time.atOffset(ZoneOffset.UTC))
        .replace('T', ' ');
  }
}
