package dev.lockstep.report;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.DiffReport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.function.TriConsumer;

/** A report as JSON. Its checksum is of the content, so a file may be indented or sorted anew. */
public final class SavedReport {
  private static final int VERSION = 1;
  private static final String TYPE = "report";
  private static final String CHECKSUM = "sha256";
  private static final long MAX_BYTES = 128L << 20;
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enumNamingStrategy(EnumNamingStrategies.KEBAB_CASE)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private SavedReport() {}

  public static JsonNode write(DiffReport report) {
    ObjectNode json = MAPPER.createObjectNode().put("v", VERSION).put("type", TYPE);
    json.setAll(MAPPER.<ObjectNode>valueToTree(report));
    forLaterFields(
        json,
        (holder, field, none) -> {
          if (holder.path(field).toString().equals(none.toString())) {
            holder.remove(field);
          }
        });
    return json.put(CHECKSUM, checksum(json));
  }

  public static DiffReport read(Path file) {
    try {
      if (Files.size(file) > MAX_BYTES) {
        throw unusable(file, "is larger than 128 MiB, which is the limit for a saved summary");
      }
      if (!(MAPPER.readTree(Files.readAllBytes(file)) instanceof ObjectNode json)
          || !json.path("type").asText().equals(TYPE)) {
        throw unusable(file, "is not a saved summary");
      }
      if (json.path("v").asInt() > VERSION) {
        throw new LockstepException(
            "%s was saved in version %s of the format, and this Lockstep reads up to %s. Use a newer one"
                .formatted(file, json.path("v").asInt(), VERSION));
      }
      if (!json.path(CHECKSUM).asText().equals(checksum(json))) {
        throw unusable(file, "is damaged: its content does not match its checksum");
      }
      forLaterFields(json, ObjectNode::putIfAbsent);
      return MAPPER.treeToValue(json, DiffReport.class);
    } catch (JsonProcessingException invalid) {
      throw unusable(
          file,
          "is damaged: it is not a summary's JSON"
              + (invalid.getLocation() == null
                  ? ""
                  : ", at line " + invalid.getLocation().getLineNr()));
    } catch (NoSuchFileException absent) {
      throw unusable(file, "does not exist");
    } catch (IOException failure) {
      throw new LockstepException(
          "cannot read " + file + ": " + ExceptionUtils.getMessage(failure), failure);
    }
  }

  /**
   * Visits the fields that are saved only where they are set, each with the value that it has
   * otherwise.
   */
  private static void forLaterFields(
      ObjectNode json, TriConsumer<ObjectNode, String, JsonNode> visit) {
    visit.accept(json, "parts", MAPPER.createArrayNode());
    for (JsonNode table : json.path("tables")) {
      if (table instanceof ObjectNode fields) {
        visit.accept(fields, "suggestions", MAPPER.createArrayNode());
        fields
            .findParents("tolerated")
            .forEach(counts -> visit.accept((ObjectNode) counts, "duplicate", IntNode.valueOf(0)));
      }
    }
  }

  private static String checksum(ObjectNode json) {
    try {
      byte[] content =
          MAPPER
              .writer()
              .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
              .writeValueAsBytes(json.deepCopy().without(CHECKSUM));
      return DigestUtils.sha256Hex(content);
    } catch (JsonProcessingException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private static LockstepException unusable(Path file, String why) {
    return new LockstepException(file + " " + why + ". Save one with lockstep summary");
  }
}
