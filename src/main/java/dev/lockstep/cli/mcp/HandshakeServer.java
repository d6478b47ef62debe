package dev.lockstep.cli.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.output.Console;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransport;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/**
 * The versions of the protocol that begin with {@code initialize}. The library's own transport for
 * them ignores a cancellation, so this is the transport too.
 */
final class HandshakeServer implements McpServerTransportProvider {
  private final McpJsonMapper json = McpJsonDefaults.getMapper();
  private final Map<String, Disposable> running = new ConcurrentHashMap<>();
  private final PrintStream output;
  private @Nullable McpServerSession session;

  private HandshakeServer(PrintStream output) {
    this.output = output;
  }

  static void serve(List<AgentTool> tools, String version, InputStream input, PrintStream output)
      throws IOException {
    HandshakeServer transport = new HandshakeServer(output);
    McpServer.sync(transport)
        .serverInfo("lockstep", version)
        .instructions(AgentTools.INSTRUCTIONS)
        .capabilities(McpSchema.ServerCapabilities.builder().tools(false).build())
        .tools(tools.stream().map(HandshakeServer::specification).toList())
        .build();
    BufferedReader lines = new BufferedReader(new InputStreamReader(input, UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      transport
          .parse(line)
          .ifPresentOrElse(
              transport::receive,
              () -> Console.note("note: a line that is no JSON-RPC message was skipped"));
    }
    transport.running.values().forEach(Disposable::dispose);
  }

  private Optional<McpSchema.JSONRPCMessage> parse(String line) {
    try {
      return Optional.of(McpSchema.deserializeJsonRpcMessage(json, line));
    } catch (IOException | RuntimeException invalid) {
      return Optional.empty();
    }
  }

  private static McpServerFeatures.SyncToolSpecification specification(AgentTool tool) {
    return new McpServerFeatures.SyncToolSpecification(
        McpSchema.Tool.builder(tool.name(), tool.inputSchema())
            .description(tool.description())
            .annotations(
                McpSchema.ToolAnnotations.builder().readOnlyHint(true).openWorldHint(false).build())
            .build(),
        (client, call) -> {
          AgentTool.Answer answer =
              tool.run(
                  call.arguments(),
                  (message, step) -> {
                    if (call.progressToken() != null && !Thread.currentThread().isInterrupted()) {
                      client.progressNotification(
                          McpSchema.ProgressNotification.builder(
                                  call.progressToken(), (double) step)
                              .message(message)
                              .build());
                    }
                  });
          return McpSchema.CallToolResult.builder()
              .addTextContent(answer.text())
              .isError(answer.isError())
              .build();
        });
  }

  private void receive(McpSchema.JSONRPCMessage message) {
    if (message instanceof McpSchema.JSONRPCNotification notice
        && notice.method().equals("notifications/cancelled")
        && notice.params() instanceof Map<?, ?> cancelled) {
      // Disposing of a call interrupts its thread.
      Optional.ofNullable(running.remove(String.valueOf(cancelled.get("requestId"))))
          .ifPresent(Disposable::dispose);
      return;
    }
    running.values().removeIf(Disposable::isDisposed);
    Disposable handling = requireNonNull(session).handle(message).onErrorComplete().subscribe();
    if (message instanceof McpSchema.JSONRPCRequest request) {
      running.put(String.valueOf(request.id()), handling);
    }
  }

  @Override
  public void setSessionFactory(McpServerSession.Factory sessions) {
    session =
        sessions.create(
            new McpServerTransport() {
              @Override
              public Mono<Void> sendMessage(McpSchema.JSONRPCMessage message) {
                return Mono.fromCallable(() -> json.writeValueAsString(message))
                    .doOnNext(output::println)
                    .then();
              }

              @Override
              public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
                return json.convertValue(data, type);
              }

              @Override
              public Mono<Void> closeGracefully() {
                return Mono.empty();
              }
            });
  }

  @Override
  public Mono<Void> notifyClients(String method, Object parameters) {
    return requireNonNull(session).sendNotification(method, parameters);
  }

  @Override
  public Mono<Void> closeGracefully() {
    return requireNonNull(session).closeGracefully();
  }
}
