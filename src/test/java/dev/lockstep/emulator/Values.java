package dev.lockstep.emulator;

import com.google.api.client.util.Data;
import com.google.api.services.bigquery.model.TableCell;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableRow;
import com.google.cloud.bigquery.LegacySQLTypeName;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.zetasql.StructType;
import com.google.zetasql.Type;
import com.google.zetasql.TypeFactory;
import com.google.zetasql.Value;
import com.google.zetasql.ZetaSQLOptions.ProductMode;
import com.google.zetasql.ZetaSQLType.TypeKind;
import java.util.List;
import java.util.Map;

/** Between the API's fields and cells, and the engine's types and values. */
final class Values {
  private static final Map<String, String> LEGACY =
      Map.of("INTEGER", "INT64", "FLOAT", "FLOAT64", "BOOLEAN", "BOOL", "RECORD", "STRUCT");

  private Values() {}

  static String typeName(TableFieldSchema field) {
    return LEGACY.getOrDefault(field.getType(), field.getType());
  }

  static Type type(TableFieldSchema field) {
    Type type =
        switch (typeName(field)) {
          case "STRUCT" ->
              TypeFactory.createStructType(
                  field.getFields().stream()
                      .map(member -> new StructType.StructField(member.getName(), type(member)))
                      .toList());
          case "RANGE" ->
              TypeFactory.createRangeType(simple(field.getRangeElementType().getType()));
          default -> simple(typeName(field));
        };
    return "REPEATED".equals(field.getMode()) ? TypeFactory.createArrayType(type) : type;
  }

  private static Type simple(String name) {
    return TypeFactory.createSimpleType(
        TypeKind.valueOf("TYPE_" + name.replace("FLOAT64", "DOUBLE")));
  }

  static TableFieldSchema field(String name, Type type) {
    if (type.isArray()) {
      return field(name, type.asArray().getElementType()).setMode("REPEATED");
    }
    TableFieldSchema field = new TableFieldSchema().setName(name).setMode("NULLABLE");
    if (type.isStruct()) {
      return field
          .setType("RECORD")
          .setFields(
              type.asStruct().getFieldList().stream()
                  .map(member -> field(member.getName(), member.getType()))
                  .toList());
    }
    if (type.isRange()) {
      return field
          .setType("RANGE")
          .setRangeElementType(
              new TableFieldSchema.RangeElementType()
                  .setType(field(name, type.asRange().getElementType()).getType()));
    }
    return field.setType(
        LegacySQLTypeName.legacySQLTypeName(
                StandardSQLTypeName.valueOf(type.typeName(ProductMode.PRODUCT_EXTERNAL)))
            .name());
  }

  static TableRow row(List<Value> values) {
    return new TableRow()
        .setF(
            values.stream()
                .map(value -> new TableCell().setV(value.isNull() ? Data.NULL_STRING : text(value)))
                .toList());
  }

  private static String text(Value value) {
    return switch (value.getType().getKind()) {
      case TYPE_STRING -> value.getStringValue();
      case TYPE_INT64 -> Long.toString(value.getInt64Value());
      case TYPE_BOOL -> Boolean.toString(value.getBoolValue());
      case TYPE_NUMERIC -> value.getNumericValue().stripTrailingZeros().toPlainString();
      case TYPE_BIGNUMERIC -> value.getBigNumericValue().stripTrailingZeros().toPlainString();
      default ->
          throw new UnsupportedOperationException(
              "the emulator gives no results of type " + value.getType());
    };
  }

  /** What reading a value is billed, by the service's table of sizes. */
  static long bytes(Value value) {
    return value.isNull()
        ? 0
        : switch (value.getType().getKind()) {
          case TYPE_STRING -> 2 + value.getStringValueBytes().size();
          case TYPE_BYTES -> 2 + value.getBytesValue().size();
          case TYPE_BOOL -> 1;
          case TYPE_NUMERIC, TYPE_INTERVAL, TYPE_RANGE -> 16;
          case TYPE_BIGNUMERIC -> 32;
          case TYPE_ARRAY -> value.getElementList().stream().mapToLong(Values::bytes).sum();
          case TYPE_STRUCT -> value.getFieldList().stream().mapToLong(Values::bytes).sum();
          default -> 8;
        };
  }
}
