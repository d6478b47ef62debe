package dev.lockstep.testing;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Requests to a server on this machine. */
public final class Http {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private Http() {}

  /** It posts if there is a body. Headers are names and values in turn. */
  public static HttpResponse<String> send(String url, String body, String... headers) {
    return request(body == null ? "GET" : "POST", url, requireNonNullElse(body, ""), headers);
  }

  public static HttpResponse<String> request(
      String method, String url, String body, String... headers) {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).timeout(Waiting.PATIENCE);
    if (headers.length > 0) {
      request.headers(headers);
    }
    try {
      return CLIENT.send(
          request.method(method, HttpRequest.BodyPublishers.ofString(body)).build(),
          HttpResponse.BodyHandlers.ofString());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (InterruptedException interrupted) {
      throw new IllegalStateException(interrupted);
    }
  }

  public static String get(String url) {
    HttpResponse<String> response = send(url, null);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  public static JsonNode json(String url) {
    return Launch.json(get(url));
  }

  public static boolean answers(String url) {
    try {
      return send(url, null).statusCode() == 200;
    } catch (UncheckedIOException notYet) {
      return false;
    }
  }
}
