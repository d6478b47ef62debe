package dev.lockstep.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.model.LockstepException;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Holds the JSON Schema that editors use to the parser. */
class ConfigSchemaTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String KEYS = "The keys here are: ";
  private static final String EVERY_SECTION =
      """
      {"name": "w", "source": {"url": "mysql://a/s"}, "target": {"url": "mysql://b/s"}, "tables": {"source": "t"},
       "kafka": {"bootstrap-servers": "k:1"}, "pipeline": {"connect": "http://c", "source": "a", "sink": "b"},
       "bigquery": {"project": "p", "dataset": "d"}}
      """;

  @TempDir Path folder;
  private JsonNode schema;

  @BeforeEach
  void readSchema() throws IOException {
    schema = JSON.readTree(Path.of("docs/config.schema.json").toFile());
  }

  /** The keys that the schema allows in a map here, if it names any. */
  private JsonNode properties(JsonNode node) {
    if (node.has("$ref")) {
      return properties(schema.at(node.path("$ref").asText().substring(1)));
    }
    return node.has("anyOf") ? properties(node.path("anyOf").get(0)) : node.path("properties");
  }

  /** Puts an unknown key at every place, which makes the parser list those that it knows. */
  private void walk(String place, JsonNode node) throws IOException {
    ObjectNode config = (ObjectNode) JSON.readTree(EVERY_SECTION);
    config
        .withObject(JsonPointer.compile(place), JsonNode.OverwriteMode.ALL, false)
        .put("unheard-of", 1);
    Path file = Files.writeString(folder.resolve("w.yaml"), config.toString());
    String error = String.valueOf(catchThrowable(() -> ConfigFile.read(file, name -> null)));
    assertThat(StringUtils.split(StringUtils.substringAfter(error, KEYS), ", "))
        .as("%s: %s", place, error)
        .containsExactlyInAnyOrderElementsOf(
            properties(node).propertyStream().map(Map.Entry::getKey).toList());
    for (Map.Entry<String, JsonNode> key : properties(node).properties()) {
      assertThat(key.getValue().path("description").asText()).as(key.getKey()).isNotEmpty();
      walk(place + "/" + key.getKey(), key.getValue());
    }
  }

  @Test
  void theSchemaHasTheParsersKeysAndNoOthers() throws IOException {
    walk("", schema);
  }

  private JsonSchemaValidator.ValidationResponse validate(String yaml) {
    Map<Object, Object> config = new HashMap<>(Map.of("name", "w", "source", "mysql://a/s"));
    config.putAll((Map<?, ?>) new Load(LoadSettings.builder().build()).loadFromString(yaml));
    return McpJsonDefaults.getSchemaValidator()
        .validate(JSON.convertValue(schema, new TypeReference<Map<String, Object>>() {}), config);
  }

  @Test
  void itTakesTheManualsExamples() throws IOException {
    List<String> examples = new ArrayList<>();
    for (File page : Path.of("docs").toFile().listFiles((unused, name) -> name.endsWith(".md"))) {
      Pattern.compile("(?s)```yaml\n(.*?)```")
          .matcher(Files.readString(page.toPath()))
          .results()
          .forEach(block -> examples.add(block.group(1)));
    }
    assertThat(examples)
        .hasSizeGreaterThan(10)
        .allSatisfy(example -> assertThat(validate(example).errorMessage()).isNull());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tabels: [t]",
        "rounds: {grace: 2}",
        "rounds: {confirm: 0}",
        "values: maybe",
        "tables: [{target: t}]",
        "name: a b"
      })
  void itRefusesWhatTheParserDoes(String slip) throws IOException {
    assertThat(validate(slip).valid()).isFalse();
    Path file =
        Files.writeString(
            folder.resolve("w.yaml"),
            Stream.of("name: w", "source: mysql://a/s", "target: mysql://b/s", "tables: [t]")
                .filter(line -> !line.startsWith(StringUtils.substringBefore(slip, ":")))
                .collect(joining("\n", "", "\n" + slip)));
    assertThatThrownBy(() -> ConfigFile.read(file, name -> null))
        .isInstanceOf(LockstepException.class);
  }
}
