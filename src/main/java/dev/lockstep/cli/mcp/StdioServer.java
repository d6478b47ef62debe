package dev.lockstep.cli.mcp;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.config.Config;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;

/** Serves one client, in the version of the protocol that its first message shows. */
public final class StdioServer {
  private static final int LONGEST_FIRST_MESSAGE = 1 << 20;

  private StdioServer() {}

  /** Returns once the client has closed the input. */
  public static void serve(Map<String, Config> configs, InputStream input, PrintStream output)
      throws IOException {
    BufferedInputStream messages = new BufferedInputStream(input);
    messages.mark(LONGEST_FIRST_MESSAGE);
    String first =
        new ObjectMapper()
            .disable(JsonParser.Feature.AUTO_CLOSE_SOURCE)
            .readTree(messages)
            .path("method")
            .asText();
    messages.reset();
    List<AgentTool> tools = new AgentTools(configs).all();
    String version =
        requireNonNullElse(StdioServer.class.getPackage().getImplementationVersion(), "unknown");
    if (first.matches("initialize|ping")) {
      HandshakeServer.serve(tools, version, messages, output);
    } else {
      StatelessServer.serve(tools, version, messages, output);
    }
  }
}
