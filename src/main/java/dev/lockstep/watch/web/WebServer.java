package dev.lockstep.watch.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.report.ChecklistJson;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Serves one watch's page, its JSON and its metrics. */
public final class WebServer implements AutoCloseable {
  public static final String TOKEN_VARIABLE = "LOCKSTEP_TOKEN";

  private static final int THREADS = 8;
  private static final int MAX_BODY = 1 << 20;
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
              "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src"
                  + " data:; frame-ancestors 'none'; form-action 'none'",
          "X-Content-Type-Options", "nosniff",
          "Cache-Control", "no-store");

  static {
    // In seconds. Without it, clients that never finish a request would take every thread.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
  }

  private final Config config;
  private final AccessGuard guard;
  private final JsonRoutes api;
  private final HeldWalMonitor slots;
  private final SequenceMonitor sequences;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

  /** With a token, it is asked for on any address. */
  public WebServer(Config config, String address, int port, @Nullable String token) {
    this.config = config;
    this.api = new JsonRoutes(config);
    try {
      InetAddress own = InetAddress.getByName(address);
      this.guard = new AccessGuard(own, token);
      this.server = HttpServer.create(new InetSocketAddress(own, port), 0);
    } catch (IOException | IllegalArgumentException failure) {
      throw new LockstepException(
          "cannot serve on %s:%d (%s). Choose another --port or --bind"
              .formatted(address, port, failure.getMessage()),
          failure);
    }
    this.slots = new HeldWalMonitor(config);
    this.sequences = new SequenceMonitor(config);
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  public String url() {
    InetAddress address = server.getAddress().getAddress();
    String host = address.isAnyLocalAddress() ? "localhost" : address.getHostAddress();
    return "http://"
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + server.getAddress().getPort()
        + "/";
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      HttpReply reply = answer(exchange);
      HEADERS.forEach(exchange.getResponseHeaders()::set);
      exchange.getResponseHeaders().set("Content-Type", reply.type());
      byte[] body = reply.body().getBytes(UTF_8);
      boolean head = exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(reply.code(), head ? -1 : body.length);
      if (!head) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  private HttpReply answer(HttpExchange exchange) throws IOException {
    String route =
        exchange.getRequestMethod().replace("HEAD", "GET")
            + " "
            + exchange.getRequestURI().getPath();
    if (route.equals("GET /healthz")) {
      return HttpReply.text(200, "ok");
    }
    Optional<HttpReply> refusal = guard.refusal(exchange);
    if (refusal.isPresent()) {
      return refusal.get();
    }
    try {
      return switch (route) {
        case "GET /" -> file("index.html", "text/html");
        case "GET /page.css" -> file("page.css", "text/css");
        case "GET /page.js",
            "GET /charts.js",
            "GET /findings.js",
            "GET /dom.js",
            "GET /banner.js",
            "GET /cards.js",
            "GET /values.js" ->
            file(route.substring("GET /".length()), "text/javascript");
        case "GET /metrics" -> PrometheusMetrics.of(WatchOverview.of(config, slots.heldBytes()));
        case "GET /api/status" -> api.status(WatchOverview.of(config, slots.heldBytes()));
        case "GET /api/sequences" -> HttpReply.json(ChecklistJson.of(sequences.sequences()));
        case "GET /api/findings" -> api.findings(query(exchange));
        case "GET /api/history" -> api.history(query(exchange));
        case "POST /api/acknowledge" ->
            api.acknowledge(exchange.getRequestBody().readNBytes(MAX_BODY));
        default -> HttpReply.text(404, "There is no such route");
      };
    } catch (LockstepException failure) {
      return HttpReply.text(
          failure instanceof JsonRoutes.BadRequest ? 400 : 503, failure.getMessage());
    }
  }

  private static HttpReply file(String name, String type) throws IOException {
    return new HttpReply(
        200,
        type + "; charset=utf-8",
        IOUtils.resourceToString("web/" + name, UTF_8, WebServer.class.getClassLoader()));
  }

  private static Map<String, String> query(HttpExchange exchange) {
    return Stream.of(requireNonNullElse(exchange.getRequestURI().getRawQuery(), "").split("&"))
        .collect(
            toMap(
                part -> StringUtils.substringBefore(part, "="),
                part -> URLDecoder.decode(StringUtils.substringAfter(part, "="), UTF_8),
                (first, last) -> last));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    slots.close();
  }
}
