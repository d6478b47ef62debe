package dev.lockstep.cli.mcp;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpSyncResponse;
import io.modelcontextprotocol.modern.server.feature.McpSyncTool;
import io.modelcontextprotocol.modern.server.feature.McpSyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import io.modelcontextprotocol.modern.server.transport.StdioMcpTransport;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The versions of the protocol in which each request stands by itself. */
record StatelessServer(List<AgentTool> tools) implements McpSyncToolRepository {
  static void serve(List<AgentTool> tools, String version, InputStream input, OutputStream output) {
    McpServer server =
        McpServer.builder()
            .serverInfo(McpSchema.Implementation.builder("lockstep", version).build())
            .instructions(AgentTools.INSTRUCTIONS)
            .feature(ToolsFeature.ofSync(new StatelessServer(tools)))
            .build();
    new StdioMcpTransport(server, McpJsonDefaults.getMapper(), input, output).start().block();
  }

  @Override
  public ToolsPage list(McpRequestContext request, @Nullable String cursor) {
    return ToolsPage.of(tools.stream().map(StatelessServer::definition).toList());
  }

  @Override
  public @Nullable McpSyncTool find(McpRequestContext request, String name) {
    return tools.stream()
        .filter(tool -> tool.name().equals(name))
        .findFirst()
        .map(tool -> McpSyncTool.of(definition(tool), (context, call) -> answer(tool, call)))
        .orElse(null);
  }

  private static McpSyncResponse<McpSchema.CallToolOutcome> answer(
      AgentTool tool, McpSchema.CallToolRequest call) {
    return McpSyncResponse.streaming(
        client -> {
          AgentTool.Answer answer =
              tool.run(
                  call.arguments(),
                  (message, step) -> client.progress((double) step, null, message));
          return McpSchema.CallToolResult.builder()
              .addContent(McpSchema.TextContent.builder(answer.text()).build())
              .isError(answer.isError())
              .build();
        });
  }

  private static McpSchema.Tool definition(AgentTool tool) {
    return McpSchema.Tool.builder(tool.name(), tool.inputSchema())
        .description(tool.description())
        .annotations(
            McpSchema.ToolAnnotations.builder().readOnlyHint(true).openWorldHint(false).build())
        .build();
  }
}
