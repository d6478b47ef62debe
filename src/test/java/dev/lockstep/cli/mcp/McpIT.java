package dev.lockstep.cli.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.modern.client.McpTimeoutException;
import io.modelcontextprotocol.modern.client.transport.StdioMcpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code lockstep mcp} as a process, under the SDK's clients of both forms of the protocol. */
@Tag("watch")
class McpIT {
  private static final String PASSWORD = "hunter2";

  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;
  private final List<String> progress = new CopyOnWriteArrayList<>();
  private StdioClientTransport transport;
  private McpSyncClient client;

  private static ServerParameters server(Path... configs) {
    return ServerParameters.builder(Path.of("bin/lockstep").toAbsolutePath().toString())
        .args(Stream.concat(Stream.of("mcp"), Stream.of(configs).map(Path::toString)).toList())
        .build();
  }

  private void connect(Path... configs) {
    transport = new StdioClientTransport(server(configs), McpJsonDefaults.getMapper());
    client =
        watch.keep(
            McpClient.sync(transport)
                .requestTimeout(Waiting.PATIENCE)
                .initializationTimeout(Waiting.PATIENCE)
                .progressConsumer(notice -> progress.add(notice.message()))
                .build());
    client.initialize();
  }

  private String text(boolean error, String tool, Map<String, Object> arguments) {
    McpSchema.CallToolResult result =
        client.callTool(
            McpSchema.CallToolRequest.builder(tool)
                .arguments(arguments)
                .progressToken("p")
                .build());
    String text = ((McpSchema.TextContent) result.content().get(0)).text();
    assertThat(result.isError()).as(text).isEqualTo(error);
    assertThat(text).doesNotContain(PASSWORD).hasSizeLessThan(BoundedJson.MAX_CHARS + 1000);
    return text;
  }

  private JsonNode call(String tool, Map<String, Object> arguments) {
    return Launch.json(text(false, tool, arguments));
  }

  @Test
  void everyToolAnswersAndNoneReachesFurther() {
    watch.replicatedTable();
    db.both("CREATE TABLE u (id int PRIMARY KEY, body text)");
    watch.set("source", Servers.login(Side.SOURCE, db.name, PASSWORD));
    connect(watch.file());
    assertThat(client.listTools().tools())
        .allMatch(tool -> tool.annotations().readOnlyHint() && !tool.toString().contains(PASSWORD))
        .extracting(McpSchema.Tool::name)
        .containsExactly("diff", "summary", "breakdown", "schema", "status", "findings", "cutover");
    assertThat(call("findings", Map.of()).path("reason_code").asText()).isEqualTo("not-running");

    watch.startInSync();
    assertThat(call("cutover", Map.of()).at("/checklist/result").asText()).isEqualTo("ready");
    db.target(
        "UPDATE t SET note = upper(note) WHERE id <= 30", "ALTER TABLE t ALTER n DROP NOT NULL");
    JsonNode diff = call("diff", Map.of("table", "t", "limit", 3));
    assertThat(
            List.of(
                diff.path("verdict").asText(),
                diff.path("changed").asInt(),
                diff.path("findings").size(),
                diff.path("tables").size()))
        .containsExactly("different", 30, 3, 1);
    assertThat(progress).contains("comparing public.t");
    assertThat(call("summary", Map.of()).at("/tables/0/causes/0/pattern").asText())
        .isEqualTo("case");
    assertThat(
            call("breakdown", Map.of("table", "public.t", "dimension", "n"))
                .at("/tables/0/breakdown/buckets/0/rows/changed")
                .asInt())
        .isEqualTo(30);
    assertThat(call("schema", Map.of()).path("verdict").asText()).isEqualTo("different");
    Waiting.untilAsserted(
        () -> assertThat(call("status", Map.of()).path("open").asInt()).isEqualTo(30));
    assertThat(
            call("findings", Map.of("key", "id=7")).at("/findings/0/columns/note/target").asText())
        .isEqualTo("PLAIN");
    watch.stop();

    assertThat(text(true, "diff", Map.of("table", "pg_catalog.pg_authid")))
        .contains("not one of the config's tables");
    assertThat(text(true, "breakdown", Map.of("table", "t", "dimension", "(SELECT 1)")))
        .contains("(SELECT 1)");
    text(true, "diff", Map.of("where", "true"));
    text(true, "diff", Map.of("config", "/etc/other.yaml"));
    text(true, "diff", Map.of("limit", 101));

    db.source("INSERT INTO u SELECT n, repeat('x', 1900) FROM generate_series(1, 200) n");
    JsonNode cut = call("diff", Map.of("table", "u", "limit", 100));
    assertThat(cut.path("missing").asInt()).isEqualTo(200);
    assertThat(cut.path("findings").size() + cut.path("omitted").path("/findings").asInt())
        .isEqualTo(100);

    Servers.login(Side.SOURCE, db.name, "another");
    assertThat(text(true, "summary", Map.of())).contains("refused the login");
  }

  @Test
  void aConfigWithoutValuesGivesNone() throws IOException {
    db.both("CREATE TABLE t (id int PRIMARY KEY, note text)", "CREATE TABLE keyless (note text)");
    db.source(
        "INSERT INTO t VALUES (1, 'private'), (2, 'private')",
        "INSERT INTO keyless VALUES ('private')");
    db.target("INSERT INTO t VALUES (1, 'PRIVATE')");
    Path open = Files.copy(watch.set("name", "open").file(), watch.folder().resolve("open.yaml"));
    connect(open, watch.set("name", "closed").set("values", "false").file());
    text(true, "diff", Map.of());
    for (String tool : List.of("diff", "summary")) {
      assertThat(text(false, tool, Map.of("config", "open"))).contains("private");
      assertThat(text(false, tool, Map.of("config", "closed")))
          .contains("different")
          .doesNotContainIgnoringCase("private");
    }
    assertThat(text(true, "breakdown", Map.of("config", "closed", "dimension", "note")))
        .contains("values: false");
  }

  @Test
  void norDoesAGapOrAServersErrorGiveOneAway() {
    db.both("CREATE TABLE t (id int PRIMARY KEY, pay int)", "CREATE TABLE e (id int PRIMARY KEY)");
    db.source(
        "INSERT INTO t VALUES (1, 987654)",
        "ALTER TABLE e ADD v text",
        "INSERT INTO e VALUES (1, 'private')");
    db.target("INSERT INTO t VALUES (1, 0)", "ALTER TABLE e ADD v int");
    connect(
        watch
            .set("values", "false")
            .set("tables", "[t, {source: e, expect: {v: 'v::int'}}]")
            .file());
    for (String tool : List.of("diff", "summary")) {
      assertThat(text(false, tool, Map.of()))
          .contains("different", "invalid input syntax")
          .doesNotContain("private", "987654");
    }
  }

  /** A comparison that would take most of an hour. */
  private Path slowConfig() {
    db.both(
        "CREATE TABLE t (id int PRIMARY KEY)",
        "INSERT INTO t SELECT generate_series(1, 300000)",
        "ANALYZE t");
    return watch.set("sweep", "{max-rows-per-second: 100}").file();
  }

  private void awaitNoSession() {
    Waiting.untilAsserted(
        () ->
            assertThat(
                    db.query(
                        Side.SOURCE,
                        "SELECT pid FROM pg_stat_activity WHERE application_name = 'lockstep' AND"
                            + " datname = current_database()"))
                .isEmpty());
  }

  @Test
  void aCallIsCancelledAfterAHandshake() {
    connect(slowConfig());
    transport
        .sendMessage(
            new McpSchema.JSONRPCRequest(
                "2.0",
                "tools/call",
                77,
                Map.of("name", "diff", "_meta", Map.of("progressToken", 1))))
        .block();
    Waiting.until(
        "rows are counted",
        () -> progress.stream().anyMatch(message -> message.endsWith("rows compared")));
    transport
        .sendMessage(
            new McpSchema.JSONRPCNotification(
                "2.0", "notifications/cancelled", Map.of("requestId", 77)))
        .block();
    awaitNoSession();
    assertThat(call("schema", Map.of()).path("verdict").asText()).isEqualTo("equal");
  }

  @Test
  void aStatelessClientGetsProgressAndCanCancel() {
    var stateless =
        io.modelcontextprotocol.modern.client.McpClient.sync(
                watch.keep(StdioMcpClientTransport.builder(server(slowConfig())).start()))
            .build();
    assertThat(stateless.listTools().list().tools()).hasSize(7);
    assertThat(stateless.tool("diff").arguments(Map.of("where", "true")).call().isError()).isTrue();
    Thread caller = Thread.currentThread();
    assertThatThrownBy(
            () ->
                stateless
                    .tool("diff")
                    .progress(
                        notice -> {
                          if (notice.message().endsWith("rows compared") && progress.isEmpty()) {
                            progress.add(notice.message());
                            caller.interrupt();
                          }
                        })
                    .call())
        .isNotInstanceOf(McpTimeoutException.class);
    Thread.interrupted();
    assertThat(progress).hasSize(1);
    awaitNoSession();
    assertThat(stateless.tool("schema").call().content().toString())
        .contains("\"verdict\":\"equal\"");
  }
}
