package dev.lockstep.cli.mcp;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.cli.option.DiffMethodOptions;
import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.cli.option.ToleranceOptions;
import dev.lockstep.cli.output.Console;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.config.Config;
import dev.lockstep.diff.DiffListener;
import dev.lockstep.diff.DiffRun;
import dev.lockstep.diff.explain.DiffExplainer;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.DiffReport;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.report.SavedReport;
import dev.lockstep.spi.CommandBillingBudget;
import dev.lockstep.spi.Stores;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One comparison of a config's tables, gathered into an answer for an agent. */
final class AgentDiff implements DiffListener {
  private static final int SAMPLES = 3;
  private static final int MAX_NOTES = 50;
  private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Config config;
  private final AgentTool.Call call;
  private final ArrayNode findings = JsonNodeFactory.instance.arrayNode();
  private final ArrayNode notes = JsonNodeFactory.instance.arrayNode();
  private int listed;
  private @Nullable DiffExplainer explainer;
  private String table = "";
  private long toldAt;

  AgentDiff(Config config, AgentTool.Call call) {
    this.config = config;
    this.call = call;
  }

  /** The counts, and at most so many findings. */
  ObjectNode rows(int most) {
    listed = most;
    TableArguments.Request request = request();
    DiffRun.Options options = new DiffMethodOptions().toOptions(request, false);
    try (Stores stores = open(options)) {
      DiffSummary summary = compare(new DiffRun(stores, options, this), request);
      ObjectNode json = JsonRecords.tree(summary, config.name());
      List<JsonNode> tables =
          json.path("tables")
              .valueStream()
              .sorted(
                  Comparator.comparing(
                      each ->
                          Stream.of("missing", "extra", "changed", "duplicate")
                              .allMatch(kind -> each.path(kind).asLong() == 0)))
              .toList();
      json.putArray("tables").addAll(tables);
      json.set("findings", findings);
      return json.set("notes", notes);
    }
  }

  ObjectNode report(@Nullable String dimension, int buckets) {
    if (dimension != null && !config.values()) {
      throw new LockstepException(
          "a breakdown shows a column's values, and the config has values: false");
    }
    TableArguments.Request request =
        request().allowing(ComparisonRules.NONE, ToleranceOptions.OF_SUMMARIES);
    DiffRun.Options options = new DiffMethodOptions().toOptions(request, false);
    DiffExplainer.Options explaining =
        new DiffExplainer.Options(
            config.values(),
            config.source().isOneDatabaseWith(config.target()),
            dimension,
            null,
            Math.max(1, buckets),
            null,
            SAMPLES,
            options.rateLimiter());
    try (Stores stores = open(options);
        DiffExplainer measuring = new DiffExplainer(stores, explaining)) {
      explainer = measuring;
      DiffSummary summary = compare(new DiffRun(stores, options, this).measuring(), request);
      List<TableReport> tables =
          measuring.finish(summary).stream()
              .sorted(Comparator.comparing(TableReport::agrees))
              .toList();
      ObjectNode json =
          (ObjectNode)
              SavedReport.write(
                  DiffReport.of(
                      Instant.now(),
                      config.source().toString(),
                      config.target().toString(),
                      summary,
                      tables));
      json.remove("sha256");
      json.path("tables").forEach(each -> ((ObjectNode) each).remove(List.of("proof", "spread")));
      return json.set("notes", notes);
    }
  }

  private TableArguments.Request request() {
    return new TableArguments.Request(config.source(), config.target(), config.tables(), config);
  }

  /** An agent cannot be asked before it spends, so one call may bill no more than a watch's day. */
  private Stores open(DiffRun.Options options) {
    return Stores.open(config.source(), config.target(), options.threads() + 1)
        .spendingFrom(new CommandBillingBudget(config.billing().bytesPerDay()));
  }

  private DiffSummary compare(DiffRun run, TableArguments.Request request) {
    call.text("table").ifPresent(run::only);
    DiffSummary summary = run.compare(request.tables(), request.heartbeat());
    if (summary.isBlank() || Thread.currentThread().isInterrupted()) {
      throw new LockstepException(String.join("; ", summary.notCompared()));
    }
    return summary;
  }

  @Override
  public void note(String text) {
    call.progress().accept(text);
    if (notes.size() < MAX_NOTES) {
      notes.add(Console.safe(text));
    }
  }

  @Override
  public String failed(Throwable failure) {
    return Console.safe(Console.explain(failure));
  }

  @Override
  public void schema(Finding finding) {
    findings.add(JsonRecords.tree(finding, null));
  }

  @Override
  public void begin(Comparison comparison, Fingerprint fingerprint) {
    table = comparison.table();
    toldAt = System.nanoTime();
    call.progress().accept("comparing " + table);
    if (explainer != null) {
      explainer.begin(comparison);
    }
  }

  @Override
  public boolean difference(Comparison comparison, Difference difference) {
    if (explainer != null) {
      explainer.add(comparison, difference);
    } else if (findings.size() < listed) {
      findings.add(
          JsonRecords.tree(
              new FindingWriter(comparison, config.values(), BoundedJson.MAX_TEXT).of(difference),
              null));
    }
    return true;
  }

  @Override
  public void tolerated(Difference difference) {
    requireNonNull(explainer).tolerated(difference);
  }

  @Override
  public void progress(long sourceRows) {
    if (System.nanoTime() - toldAt >= PROGRESS_NANOS) {
      toldAt = System.nanoTime();
      call.progress()
          .accept(String.format(Locale.ROOT, "%s: %,d rows compared", table, sourceRows));
    }
  }

  @Override
  public void end() {}
}
