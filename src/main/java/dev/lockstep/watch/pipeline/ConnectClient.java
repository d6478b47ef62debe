package dev.lockstep.watch.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads from Kafka Connect's REST API. No answer's text is ever repeated, since a config or a stack
 * trace may hold a password.
 */
final class ConnectClient {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();

  private final Config.Connect connect;

  ConnectClient(Config.Connect connect) {
    this.connect = connect;
  }

  String kafkaClusterId() {
    return get("", null).path("kafka_cluster_id").asText();
  }

  ConnectorSettings settings(String connector) {
    return ConnectorSettings.keepingNoSecret(connector, texts(about(connector, "config")));
  }

  /** The source connector's committed offset, or nothing before its first. */
  Map<String, String> offset(String connector, String topicPrefix) {
    return about(connector, "offsets")
        .path("offsets")
        .valueStream()
        .filter(entry -> entry.path("partition").path("server").asText().equals(topicPrefix))
        .findFirst()
        .map(entry -> texts(entry.path("offset")))
        .orElse(Map.of());
  }

  /** Those that it has written to or read. */
  Set<String> topics(String connector) {
    return about(connector, "topics")
        .path(connector)
        .path("topics")
        .valueStream()
        .map(JsonNode::asText)
        .collect(toSet());
  }

  /** Why it is not running, if so. */
  Optional<String> standstill(String connector) {
    JsonNode status = about(connector, "status");
    return Stream.concat(Stream.of(status.path("connector")), status.path("tasks").valueStream())
        .filter(part -> !part.path("state").asText().equals("RUNNING"))
        .findFirst()
        .map(
            part ->
                (part.has("id") ? "task " + part.path("id").asInt() + " of " : "")
                    + "the connector "
                    + connector
                    + " is "
                    + part.path("state").asText())
        .or(
            () ->
                status.path("tasks").isEmpty()
                    ? Optional.of("the connector " + connector + " has no task")
                    : Optional.empty());
  }

  private static Map<String, String> texts(JsonNode object) {
    return object
        .propertyStream()
        .filter(field -> !field.getValue().isNull())
        .collect(toMap(Map.Entry::getKey, field -> field.getValue().asText()));
  }

  private JsonNode about(String connector, String what) {
    return get(
        "connectors/" + URLEncoder.encode(connector, UTF_8).replace("+", "%20") + "/" + what,
        connector);
  }

  private JsonNode get(String route, @Nullable String connector) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(connect.url() + "/" + route)).timeout(TIMEOUT);
    if (connect.user() != null) {
      String login =
          connect.user() + ":" + (connect.password() == null ? "" : connect.password().text());
      request.header(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    }
    try {
      HttpResponse<String> response =
          HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw refusal(response.statusCode(), route, connector);
      }
      return JSON.readTree(response.body());
    } catch (JsonProcessingException other) {
      throw notConnect();
    } catch (IOException away) {
      throw new UnavailableException(
          "cannot reach " + this + ". Check pipeline.connect, and that Connect is running", away);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  private LockstepException refusal(int status, String route, @Nullable String connector) {
    if (status == 401 || status == 403) {
      return new LockstepException(
          this + " refused the request. Check the user and the password under pipeline.connect");
    } else if (status == 404 && route.endsWith("/offsets")) {
      return new LockstepException(
          this + " gives no offsets for " + connector + ". That needs Connect 3.5 or newer");
    } else if (status == 404 && connector != null) {
      return new LockstepException(
          this + " has no connector " + connector + ". Check pipeline.source and pipeline.sink");
    }
    return status == 409 || status >= 500
        ? new UnavailableException(
            this + " is not ready to answer", new IOException("HTTP " + status))
        : notConnect();
  }

  private LockstepException notConnect() {
    return new LockstepException(
        connect.url() + " does not answer as Kafka Connect does. Check pipeline.connect");
  }

  @Override
  public String toString() {
    return "Kafka Connect at " + connect.url();
  }
}
