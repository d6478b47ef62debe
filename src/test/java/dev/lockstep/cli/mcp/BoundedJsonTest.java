package dev.lockstep.cli.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.testing.Launch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BoundedJsonTest {
  @Test
  void whateverIsLongIsCutAndCounted() {
    ObjectNode answer =
        JsonNodeFactory.instance
            .objectNode()
            .put("verdict", "different")
            .put("text", "x".repeat(1_000_000));
    ArrayNode tables = answer.putArray("tables");
    ObjectNode wide = tables.addObject().put("table", "wide").putObject("columns");
    IntStream.range(0, 1000).forEach(i -> wide.put("column" + i, "y".repeat(500)));
    IntStream.range(1, 5000).forEach(i -> tables.addObject().put("table", "t" + i));
    String text = BoundedJson.write(answer);
    JsonNode cut = Launch.json(text);
    assertThat(text).hasSizeBetween(BoundedJson.MAX_CHARS / 4, BoundedJson.MAX_CHARS + 1000);
    assertThat(cut.path("verdict").asText() + " " + cut.at("/tables/0/table").asText())
        .isEqualTo("different wide");
    assertThat(cut.path("tables").size() + cut.path("omitted").path("/tables").asInt())
        .isEqualTo(5000);
    assertThat(
            cut.at("/tables/0/columns").size()
                + cut.path("omitted").path("/tables/0/columns").asInt())
        .isEqualTo(1000);
  }
}
