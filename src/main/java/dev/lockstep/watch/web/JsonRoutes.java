package dev.lockstep.watch.web;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.watch.WatchClient;
import dev.lockstep.watch.ledger.FindingQueries;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.StatusHistory;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.BooleanUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** The JSON routes. Users script against them, so they only grow. */
final class JsonRoutes {
  /** A request that makes no sense. */
  static final class BadRequest extends LockstepException {
    private static final long serialVersionUID = 1L;

    BadRequest(String message) {
      super(message);
    }
  }

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_FINDINGS = 1000;

  private final Config config;

  JsonRoutes(Config config) {
    this.config = config;
  }

  /** The status record, with what only the server knows. */
  HttpReply status(WatchOverview watch) {
    ObjectNode json =
        JsonRecords.tree(watch.status(), config.name())
            .put("running", watch.running())
            .put("now", Instant.now().toString())
            .put("source", config.source().toString())
            .put("target", config.target().toString());
    ObjectNode held = json.putObject("wal_held_bytes");
    watch.heldBytes().forEach((side, bytes) -> held.put(side.toString(), bytes));
    List<TableStatus> tables = watch.status().tables();
    for (int i = 0; i < tables.size(); i++) {
      ((ObjectNode) json.path("tables").path(i))
          .put("acknowledged", watch.acknowledged(tables.get(i)));
    }
    return HttpReply.json(json.put("acknowledged", watch.status().total(watch::acknowledged)));
  }

  HttpReply findings(Map<String, String> query) {
    String acknowledged = query.getOrDefault("acknowledged", "");
    if (!acknowledged.matches("true|false|")) {
      throw new BadRequest("acknowledged must be true or false");
    }
    return HttpReply.json(
        FindingsJson.of(
            config,
            new FindingQueries.Search(
                word(query, "state", Finding.State.OPEN),
                query.getOrDefault("table", ""),
                query.getOrDefault("key", ""),
                BooleanUtils.toBooleanObject(acknowledged),
                number(query, "offset", 0, Integer.MAX_VALUE),
                number(query, "limit", 50, MAX_FINDINGS))));
  }

  HttpReply history(Map<String, String> query) {
    StatusHistory.Span span = word(query, "span", StatusHistory.Span.HOUR);
    Duration retention = config.operations().retention();
    ObjectNode json =
        JSON.createObjectNode()
            .put("step_seconds", span.stepMillis(retention) / 1000.0)
            .put("now", Instant.now().toString());
    ArrayNode points = json.putArray("points");
    try (WatchClient watch = new WatchClient(config)) {
      watch
          .ledger()
          .ifPresent(
              ledger ->
                  ledger
                      .history()
                      .points(span, retention, System.currentTimeMillis())
                      .forEach(
                          point ->
                              points
                                  .addObject()
                                  .put("from", Instant.ofEpochMilli(point.from()).toString())
                                  .put("at", Instant.ofEpochMilli(point.at()).toString())
                                  .put("open", point.open())
                                  .put("in_doubt", point.inDoubt())
                                  .put("lag_seconds", Math.max(0, point.lagSeconds()))
                                  .put(
                                      "lag_known",
                                      point.lagSeconds() != StatusHistory.Point.UNKNOWN)));
    }
    return HttpReply.json(json);
  }

  /** A reason that is null takes the acknowledgement back. */
  HttpReply acknowledge(byte[] body) throws IOException {
    JsonNode request;
    try {
      request = JSON.readTree(body);
    } catch (JsonProcessingException invalid) {
      request = JSON.missingNode();
    }
    JsonNode reason = request.path("reason");
    if (!request.path("id").isTextual()
        || !(reason.isNull() || (reason.isTextual() && FindingQueries.isReason(reason.asText())))) {
      throw new BadRequest("send the finding's id, and a reason of up to 1,000 characters or null");
    }
    String id = request.path("id").asText();
    try (WatchClient watch = new WatchClient(config)) {
      boolean done =
          watch
              .ledger()
              .map(Ledger::findings)
              .filter(
                  book ->
                      reason.isNull()
                          ? book.withdraw(id)
                          : book.acknowledge(id, reason.asText(), System.currentTimeMillis()))
              .isPresent();
      return done
          ? HttpReply.json(JSON.createObjectNode().put("acknowledged", !reason.isNull()))
          : HttpReply.text(
              404, "No such finding is " + (reason.isNull() ? "acknowledged" : "open"));
    }
  }

  private static int number(Map<String, String> query, String name, int otherwise, int most) {
    int number = query.containsKey(name) ? NumberUtils.toInt(query.get(name), -1) : otherwise;
    if (number < 0 || number > most) {
      throw new BadRequest(name + " must be a whole number from 0 to " + most);
    }
    return number;
  }

  private static <E extends Enum<E>> E word(Map<String, String> query, String name, E otherwise) {
    List<E> known = List.of(otherwise.getDeclaringClass().getEnumConstants());
    return known.stream()
        .filter(
            each ->
                EnumSpelling.of(each).equals(query.getOrDefault(name, EnumSpelling.of(otherwise))))
        .findFirst()
        .orElseThrow(
            () ->
                new BadRequest(
                    name
                        + " must be "
                        + known.stream().map(EnumSpelling::of).collect(joining(" or "))));
  }
}
