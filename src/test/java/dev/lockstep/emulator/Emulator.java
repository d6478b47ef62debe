package dev.lockstep.emulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.api.client.json.GenericJson;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.bigquery.model.Dataset;
import com.google.api.services.bigquery.model.DatasetList;
import com.google.api.services.bigquery.model.DatasetReference;
import com.google.api.services.bigquery.model.Job;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableDataList;
import com.google.api.services.bigquery.model.TableList;
import com.google.zetasql.Value;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * BigQuery's REST API on the loopback interface. Requests and answers go through the classes that
 * are generated from its discovery document. Its pages are short, so that clients must turn them.
 */
public final class Emulator implements AutoCloseable {
  public static final List<String> DATASETS = List.of("shop", "other", Project.ABROAD);
  private static final int PAGE_ROWS = 700;
  private static final int PAGE_TABLES = 2;
  private static final int CHUNK_MULTIPLE = 256 << 10;
  private static final int RESUME_INCOMPLETE = 308;
  private static final Pattern PATH =
      Pattern.compile("(/upload)?/bigquery/v2/projects/([^/]+)/(.*)");
  private static final Pattern CONTENT_RANGE = Pattern.compile("bytes (\\d+)-(\\d+)/(\\*|\\d+)");

  static {
    // Otherwise every small answer waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private record Session(Job job, Path file) {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  public final Project project = new Project(threads);
  private final Map<String, Session> uploads = new ConcurrentHashMap<>();
  private final Path folder = Servers.newFolder();
  private final HttpServer server;

  public Emulator() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  public String address() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      int code = 200;
      GenericJson answer;
      try {
        answer = route(exchange);
        code = answer == null ? RESUME_INCOMPLETE : code;
      } catch (RuntimeException failure) {
        Refusal refusal =
            failure instanceof Refusal known
                ? known
                : new Refusal(400, "invalid", ExceptionUtils.getStackTrace(failure));
        code = refusal.code;
        answer =
            new GenericJson()
                .set(
                    "error",
                    Map.of(
                        "code",
                        code,
                        "message",
                        refusal.getMessage(),
                        "errors",
                        List.of(
                            Map.of(
                                "reason",
                                refusal.reason,
                                "message",
                                refusal.getMessage(),
                                "domain",
                                "global"))));
      }
      exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
      byte[] body =
          answer == null
              ? new byte[0]
              : code == 200
                  ? GsonFactory.getDefaultInstance().toByteArray(answer)
                  : GsonFactory.getDefaultInstance().toPrettyString(answer).getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json; charset=UTF-8");
      exchange.sendResponseHeaders(code, body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  /** Null for a chunk that is not an upload's last. */
  private GenericJson route(HttpExchange exchange) throws IOException {
    if (exchange.getRequestURI().getPath().equals("/token")) {
      project.faults.reach(Faults.Step.GIVE_TOKEN);
      throw new Refusal(400, "invalid_grant", "The emulator knows no key");
    }
    Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
    if (!path.matches() || !path.group(2).equals(Project.ID)) {
      throw Refusal.notFound("Project");
    }
    Map<String, String> query =
        Stream.of(requireNonNullElse(exchange.getRequestURI().getQuery(), "").split("&"))
            .map(pair -> pair.split("=", 2))
            .filter(pair -> pair.length == 2)
            .collect(toMap(pair -> pair[0], pair -> pair[1], (one, other) -> one));
    String method =
        requireNonNullElse(
            exchange.getRequestHeaders().getFirst("X-HTTP-Method-Override"),
            exchange.getRequestMethod());
    if (path.group(1) != null) {
      return method.equals("PUT")
          ? takeChunk(exchange, uploads.get(query.get("upload_id")))
          : openUpload(exchange, query);
    }
    String[] parts = path.group(3).split("/", -1);
    if (parts[0].equals("jobs")) {
      return parts.length == 1
          ? start(body(exchange, Job.class))
          : project.job(parts[1], query.get("location"));
    }
    if (parts.length == 1) {
      return new DatasetList()
          .setDatasets(
              DATASETS.stream()
                  .sorted()
                  .map(name -> new DatasetList.Datasets().setDatasetReference(dataset(name)))
                  .toList());
    }
    if (!DATASETS.contains(parts[1]) && !parts[1].equals(Project.RESULTS)) {
      throw Refusal.notFound("Dataset " + Project.ID + ":" + parts[1]);
    }
    String table = parts.length > 3 ? Project.ID + "." + parts[1] + "." + parts[3] : "";
    int from = Integer.parseInt(query.getOrDefault("pageToken", "0"));
    return switch (method + " " + parts.length) {
      case "GET 2" ->
          new Dataset()
              .setDatasetReference(dataset(parts[1]))
              .setLocation(Project.location(parts[1]));
      case "GET 3" -> tables(parts[1], from);
      case "POST 3" -> project.create(body(exchange, Table.class));
      case "GET 4" -> project.definition(table);
      case "PATCH 4" -> project.patch(table, body(exchange, Table.class));
      case "DELETE 4" -> project.delete(table);
      case "GET 5" -> rows(project.table(table).rows(), from);
      default -> throw Refusal.invalid("The emulator has no " + method + " " + path.group(3));
    };
  }

  private Job start(Job job) {
    return job.getConfiguration().getCopy() == null ? project.query(job) : project.copy(job);
  }

  private static DatasetReference dataset(String name) {
    return new DatasetReference().setProjectId(Project.ID).setDatasetId(name);
  }

  private TableList tables(String dataset, int from) {
    List<TableList.Tables> all =
        new TreeMap<>(project.tables)
            .values().stream()
                .map(table -> table.definition)
                .filter(table -> table.getTableReference().getDatasetId().equals(dataset))
                .map(
                    table ->
                        new TableList.Tables()
                            .setTableReference(table.getTableReference())
                            .setType(table.getType()))
                .toList();
    int to = Math.min(all.size(), from + PAGE_TABLES);
    return new TableList()
        .setTables(all.subList(Math.min(from, to), to))
        .setNextPageToken(to < all.size() ? Integer.toString(to) : null);
  }

  private TableDataList rows(List<List<Value>> all, int from) {
    project.faults.reach(Faults.Step.READ_PAGE);
    int to = Math.min(all.size(), from + PAGE_ROWS);
    return new TableDataList()
        .setTotalRows((long) all.size())
        .setRows(all.isEmpty() ? null : all.subList(from, to).stream().map(Values::row).toList())
        .setPageToken(to < all.size() ? Integer.toString(to) : null);
  }

  private GenericJson openUpload(HttpExchange exchange, Map<String, String> query)
      throws IOException {
    if (!"resumable".equals(query.get("uploadType"))) {
      throw Refusal.invalid("The emulator takes only resumable uploads");
    }
    project.faults.reach(Faults.Step.OPEN_UPLOAD);
    Path file = Files.createTempFile(folder, "upload", "");
    uploads.put(file.getFileName().toString(), new Session(body(exchange, Job.class), file));
    exchange
        .getResponseHeaders()
        .set("Location", address() + exchange.getRequestURI() + "&upload_id=" + file.getFileName());
    return new GenericJson();
  }

  /** The job comes into being with the last byte. */
  private Job takeChunk(HttpExchange exchange, Session upload) throws IOException {
    project.faults.reach(Faults.Step.TAKE_CHUNK);
    Matcher range = CONTENT_RANGE.matcher(exchange.getRequestHeaders().getFirst("Content-Range"));
    if (!range.matches() || Long.parseLong(range.group(1)) != Files.size(upload.file())) {
      throw Refusal.invalid("The chunk does not follow the one before it");
    }
    try (OutputStream out = Files.newOutputStream(upload.file(), StandardOpenOption.APPEND)) {
      decoded(exchange).transferTo(out);
    }
    long size = Files.size(upload.file());
    if (size != Long.parseLong(range.group(2)) + 1
        || (range.group(3).equals("*") && size % CHUNK_MULTIPLE != 0)) {
      throw Refusal.invalid("The chunk has the wrong size");
    }
    if (range.group(3).equals("*")) {
      exchange.getResponseHeaders().set("Range", "bytes=0-" + (size - 1));
      return null;
    }
    Job job = project.load(upload.job(), upload.file());
    project.faults.reach(Faults.Step.ACCEPTED);
    return job;
  }

  private static <T> T body(HttpExchange exchange, Class<T> type) throws IOException {
    return GsonFactory.getDefaultInstance()
        .fromString(new String(decoded(exchange).readAllBytes(), UTF_8), type);
  }

  private static InputStream decoded(HttpExchange exchange) throws IOException {
    return "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"))
        ? new GZIPInputStream(exchange.getRequestBody())
        : exchange.getRequestBody();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
