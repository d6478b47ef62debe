package dev.lockstep.watch.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.Kind;
import dev.lockstep.testing.Schemas;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebeziumRecordTest {
  private static Map<String, String> row(String json, Kind kind) {
    return DebeziumRecord.read(json.getBytes(UTF_8), List.of(Schemas.column("v", kind))).row();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          DECIMAL|"type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}|"/A4="|-10.10
          DECIMAL|"type":"struct","name":"io.debezium.data.VariableScaleDecimal"|{"scale":1,"value":"ZQ=="}|10.1
          DATE|"type":"int32","name":"io.debezium.time.Date"|-1|1969-12-31
          TIMESTAMP|"type":"int64","name":"io.debezium.time.MicroTimestamp"|1500000|1970-01-01 00:00:01.5
          TIMESTAMP|"type":"int64","name":"io.debezium.time.Timestamp"|60000|1970-01-01 00:01:00
          TIME|"type":"int64","name":"io.debezium.time.MicroTime"|1|00:00:00.000001
          TIMESTAMP_WITH_ZONE|"type":"string","name":"io.debezium.time.ZonedTimestamp"|"2026-01-31T12:00:00.250000Z"|2026-01-31 12:00:00.25+00
          BINARY|"type":"bytes"|"AP8="|\\x00ff
          INTEGER|"type":"int64"|9223372036854775807|9223372036854775807
          """)
  void valuesAreReadByTheirSchemas(Kind kind, String schema, String value, String text) {
    assertThat(
            row(
                "{\"schema\":{\"fields\":[{\"field\":\"v\",%s}]},\"payload\":{\"v\":%s}}"
                    .formatted(schema, value),
                kind))
        .isEqualTo(Map.of("v", text));
  }

  @Test
  void withoutASchemaOnlyWhatIsCertainIsRead() {
    assertThat(row("{\"op\":\"u\",\"source\":{},\"after\":{\"v\":\"a\"}}", Kind.TEXT))
        .isEqualTo(Map.of("v", "a"));
    assertThat(row("{\"v\":1500000}", Kind.TIMESTAMP)).isEmpty();
    assertThat(row("{\"v\":\"1234\"}", Kind.DECIMAL)).isEmpty();
    assertThat(row("{\"v\":1,\"__deleted\":\"true\"}", Kind.INTEGER)).isNull();
    assertThatThrownBy(() -> row("\0avro", Kind.TEXT)).hasMessageContaining("JSON converter");
  }
}
