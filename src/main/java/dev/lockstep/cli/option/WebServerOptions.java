package dev.lockstep.cli.option;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.cli.output.Console;
import dev.lockstep.config.Config;
import dev.lockstep.watch.web.WebServer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the page is served. */
public final class WebServerOptions {
  @Option(
      names = "--port",
      paramLabel = "N",
      description =
          "Serve the page, its JSON and /metrics on this port, or on any free one given 0 (default"
              + " of serve: 8750).")
  public @Nullable Integer port;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description =
          "The address to serve on (default: 127.0.0.1). Any other needs a token in"
              + " LOCKSTEP_TOKEN.")
  String address = "127.0.0.1";

  public WebServer serve(Config config) {
    WebServer server =
        new WebServer(
            config,
            address,
            requireNonNullElse(port, 8750),
            System.getenv(WebServer.TOKEN_VARIABLE));
    Console.note("the page is at " + server.url());
    return server;
  }
}
