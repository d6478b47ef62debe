package dev.lockstep.report;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.LoadSummary;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.OverdueKeys;
import dev.lockstep.model.result.RangeReport;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.RowTrace;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The JSON form of records. Users script against it and the ledger stores it, so it only grows. */
public final class JsonRecords {
  private static final int VERSION = 1;

  /** Excerpts have fields of their own, so that no program takes one for a whole value. */
  private static final String EXCERPT = "_excerpt";

  private static final ObjectMapper MAPPER = new ObjectMapper();

  private static final Map<Class<? extends OutputRecord>, String> TYPES =
      Map.of(
          Finding.class,
          "finding",
          WatchStatus.class,
          "status",
          Checklist.class,
          "status",
          DiffSummary.class,
          "summary",
          SchemaDifference.class,
          "schema-difference",
          LoadSummary.class,
          "load",
          RangeReport.class,
          "range",
          RowTrace.class,
          "trace",
          OutputRecord.Lagging.class,
          "lagging",
          OutputRecord.Overflow.class,
          "overflow");

  private JsonRecords() {}

  public static String write(OutputRecord event, @Nullable String name) {
    return tree(event, name).toString();
  }

  public static ObjectNode tree(OutputRecord event, @Nullable String name) {
    ObjectNode json = MAPPER.createObjectNode().put("v", VERSION).put("type", type(event));
    if (event instanceof Finding finding) {
      put(json, finding);
    } else if (event instanceof DiffSummary summary) {
      put(json, summary);
    } else if (event instanceof WatchStatus status) {
      put(json, status);
    } else if (event instanceof SchemaDifference difference) {
      ChecklistJson.put(json, difference);
    } else if (event instanceof Checklist checklist) {
      put(json, checklist.rows());
      ChecklistJson.put(json.putObject("checklist"), checklist);
    } else if (event instanceof LoadSummary load) {
      json.put("table", load.table())
          .put("into", load.into())
          .put("ranges", load.ranges())
          .put("rows", load.rows())
          .put("unfinished", load.unfinished())
          .set("mark", MAPPER.valueToTree(load.mark()));
    } else if (event instanceof RangeReport range) {
      put(json, range);
    } else if (event instanceof RowTrace trace) {
      put(json, trace);
    } else if (event instanceof OutputRecord.Lagging lagging) {
      json.put("seconds", lagging.seconds());
    } else if (event instanceof OutputRecord.Overflow overflow) {
      json.put("table", overflow.table())
          .put("open", overflow.open())
          .put("unlisted", overflow.unlisted());
    }
    if (name != null) {
      json.put("name", name);
    }
    return json;
  }

  /** What a record is about: a later record with the same identity replaces it. */
  public static String identity(OutputRecord event, String name) {
    ObjectNode json = MAPPER.createObjectNode().put("name", name);
    if (event instanceof Finding finding) {
      finding.key().forEach(json.put("table", finding.table()).putObject("key")::put);
    } else if (event instanceof OutputRecord.Overflow overflow) {
      json.put("table", overflow.table()).put("type", type(event));
    } else {
      json.put("type", type(event));
    }
    return json.toString();
  }

  public static String type(OutputRecord event) {
    return requireNonNull(TYPES.get(event.getClass()));
  }

  private static void put(ObjectNode json, Finding finding) {
    json.put("state", EnumSpelling.of(finding.state())).put("table", finding.table());
    finding.key().forEach(json.putObject("key")::put);
    ObjectNode columns = json.put("kind", EnumSpelling.of(finding.kind())).putObject("columns");
    finding
        .columns()
        .forEach(
            (column, values) -> {
              String suffix = values.excerpts() ? EXCERPT : "";
              if (finding.state() == Finding.State.RESOLVED) {
                json.withArrayProperty("differed").add(column);
              } else if (finding.withheld()) {
                columns.putObject(column);
              } else {
                columns
                    .putObject(column)
                    .put("source" + suffix, values.source())
                    .put("target" + suffix, values.target());
              }
            });
    if (finding.shards().size() == 1) {
      json.put("shard", finding.shards().get(0));
    } else if (!finding.shards().isEmpty()) {
      finding.shards().forEach(json.putArray("shards")::add);
    }
    if (finding.onlyIn() != null) {
      json.put("only_in", finding.onlyIn().toString());
    }
    if (finding.evidence() != null) {
      json.put("evidence", EnumSpelling.of(finding.evidence())).put("rounds", finding.rounds());
    }
    if (finding.at() != null) {
      json.put("at", finding.at());
    }
  }

  private static void put(ObjectNode json, DiffSummary summary) {
    json.put("verdict", EnumSpelling.of(summary.verdict()));
    putCounts(json, summary);
    summary.notCompared().forEach(json.putArray("not_compared")::add);
    if (summary.bytesBilled() != null) {
      json.put("bytes_billed", summary.bytesBilled());
    }
    summary
        .parts()
        .forEach(
            part ->
                json.withArrayProperty("parts")
                    .addObject()
                    .put("from", part.from())
                    .put("to", part.to())
                    .put("source_rows", part.sourceRows()));
    ArrayNode tables = json.putArray("tables");
    for (DiffSummary.Table table : summary.tables()) {
      putCounts(
          tables
              .addObject()
              .put("table", table.table())
              .put("fingerprint", EnumSpelling.of(table.fingerprint())),
          new DiffSummary(List.of(table), List.of(), List.of()));
    }
  }

  private static void put(ObjectNode json, RangeReport range) {
    json.put("state", EnumSpelling.of(range.state())).put("table", range.table());
    json.set("lower", MAPPER.valueToTree(range.lower()));
    json.set("upper", MAPPER.valueToTree(range.upper()));
    json.put("rows", range.rows()).put("job_id", range.jobId()).put("error", range.error());
    RangeReport.Gap gap = range.gap();
    if (gap != null) {
      json.put("target_rows", gap.targetRows())
          .put("missing", gap.missing())
          .put("extra", gap.extra())
          .put("changed", gap.changed());
    }
  }

  private static void put(ObjectNode json, RowTrace trace) {
    json.put("table", trace.table()).set("key", MAPPER.valueToTree(trace.key()));
    json.set("source", MAPPER.valueToTree(trace.source()));
    json.set("records", MAPPER.valueToTree(trace.records()));
    json.set("target", MAPPER.valueToTree(trace.target()));
    json.put("parts_at", EnumSpelling.of(trace.partsAt())).put("explanation", trace.explanation());
  }

  private static void putCounts(ObjectNode json, DiffSummary summary) {
    json.put("source_rows", summary.total(DiffSummary.Table::sourceRows))
        .put("target_rows", summary.total(DiffSummary.Table::targetRows))
        .put("missing", summary.total(DiffSummary.Table::missing))
        .put("extra", summary.total(DiffSummary.Table::extra))
        .put("changed", summary.total(DiffSummary.Table::changed));
    if (summary.total(DiffSummary.Table::duplicate) > 0) {
      json.put("duplicate", summary.total(DiffSummary.Table::duplicate));
    }
  }

  private static void put(ObjectNode json, WatchStatus status) {
    json.put("verdict", EnumSpelling.of(status.verdict()))
        .put("open", status.total(TableStatus::open) + status.omitted().open())
        .put("in_doubt", status.total(TableStatus::inDoubt) + status.omitted().inDoubt())
        .put("as_of", Objects.toString(status.asOf(), null));
    if (status.omitted().tables() > 0) {
      json.put("omitted_tables", status.omitted().tables());
    }
    ArrayNode tables = json.putArray("tables");
    for (TableStatus table : status.tables()) {
      ObjectNode entry =
          tables
              .addObject()
              .put("table", table.table())
              .put("verdict", EnumSpelling.of(table.verdict()));
      put(entry, table.reason());
      entry
          .put("open", table.open())
          .put("unlisted", table.unlisted())
          .put("in_doubt", table.inDoubt())
          .put("as_of", Objects.toString(table.asOf(), null))
          .put("evidence", table.evidence() == null ? null : EnumSpelling.of(table.evidence()))
          .put("request", table.request())
          .put("lag_seconds", table.lagSeconds())
          .put("swept_rows", table.sweptRows())
          .put("changes", table.changes())
          .put("queried", table.queried());
      put(entry, table.gauges());
    }
    put(json, status.reason());
  }

  private static void put(ObjectNode json, @Nullable Reason reason) {
    json.put("reason", reason == null ? null : reason.text())
        .put("reason_code", reason == null ? null : EnumSpelling.of(reason.code()));
  }

  private static @Nullable Reason reason(JsonNode json) {
    return !json.hasNonNull("reason")
        ? null
        : Stream.of(Reason.Code.values())
            .filter(code -> EnumSpelling.of(code).equals(json.path("reason_code").asText()))
            .findFirst()
            .orElse(Reason.Code.OTHER)
            .saying(json.path("reason").asText());
  }

  private static void put(ObjectNode json, TableGauges gauges) {
    json.put("oldest_doubt_seconds", gauges.oldestDoubtSeconds())
        .putObject("stream_lag_seconds")
        .put("source", gauges.sourceStreamLag())
        .put("target", gauges.targetStreamLag());
    TableGauges.SweepEstimate sweep = gauges.sweep();
    if (sweep != null) {
      json.putObject("sweep")
          .put("progress", sweep.progress())
          .put("seconds_left", sweep.secondsLeft());
    }
    if (gauges.loadBacklog() != null) {
      json.put("load_backlog", gauges.loadBacklog());
    }
    if (gauges.overdue().count() > 0) {
      ArrayNode keys = json.put("overdue", gauges.overdue().count()).putArray("overdue_keys");
      for (OverdueKeys.Entry overdue : gauges.overdue().oldest()) {
        ObjectNode entry = keys.addObject();
        overdue.key().forEach(entry.putObject("key")::put);
        entry.put("seconds", overdue.seconds());
      }
    }
  }

  private static TableGauges gauges(JsonNode table) {
    JsonNode lag = table.path("stream_lag_seconds");
    JsonNode sweep = table.path("sweep");
    return new TableGauges(
        table.path("oldest_doubt_seconds").asLong(),
        lag.path("source").asLong(),
        lag.path("target").asLong(),
        sweep.isObject()
            ? new TableGauges.SweepEstimate(
                sweep.hasNonNull("progress") ? sweep.path("progress").asDouble() : null,
                number(sweep, "seconds_left"))
            : null,
        number(table, "load_backlog"),
        new OverdueKeys(
            table.path("overdue").asLong(),
            table
                .path("overdue_keys")
                .valueStream()
                .map(entry -> new OverdueKeys.Entry(key(entry), entry.path("seconds").asLong()))
                .toList()));
  }

  private static Map<String, @Nullable String> key(JsonNode json) {
    Map<String, @Nullable String> key = new LinkedHashMap<>();
    json.path("key").forEachEntry((column, value) -> key.put(column, value.textValue()));
    return key;
  }

  private static @Nullable Long number(JsonNode json, String field) {
    return json.hasNonNull(field) ? json.path(field).asLong() : null;
  }

  public static boolean isFinding(String text) {
    return parse(text).path("type").asText().equals("finding");
  }

  /** Reads any record that a watch announces. */
  public static OutputRecord readAnnounced(String text) {
    JsonNode json = parse(text);
    return switch (json.path("type").asText()) {
      case "finding" -> readFinding(text);
      case "lagging" -> new OutputRecord.Lagging(json.path("seconds").asLong());
      case "overflow" ->
          new OutputRecord.Overflow(
              json.path("table").asText(),
              json.path("open").asLong(),
              json.path("unlisted").asLong());
      default -> readStatus(text);
    };
  }

  /** Begins the identity of every record of the watch with this name. */
  public static String identityPrefix(String name) {
    return StringUtils.chop(MAPPER.createObjectNode().put("name", name).toString()) + ",";
  }

  public static Finding readFinding(String text) {
    JsonNode json = parse(text);
    Map<String, Finding.Values> columns = new LinkedHashMap<>();
    json.path("columns")
        .forEachEntry(
            (column, sides) -> {
              String suffix = sides.has("source" + EXCERPT) ? EXCERPT : "";
              columns.put(
                  column,
                  new Finding.Values(
                      sides.path("source" + suffix).textValue(),
                      sides.path("target" + suffix).textValue(),
                      !suffix.isEmpty()));
            });
    json.path("differed")
        .forEach(column -> columns.put(column.asText(), new Finding.Values(null, null)));
    return new Finding(
        EnumSpelling.parse(Finding.State.class, json.path("state").asText()),
        json.path("table").asText(),
        key(json),
        EnumSpelling.parse(Finding.Type.class, json.path("kind").asText()),
        columns,
        json.has("differed") || json.path("columns").valueStream().anyMatch(JsonNode::isEmpty),
        evidence(json),
        json.path("rounds").asInt(),
        json.has("only_in") ? EnumSpelling.parse(Side.class, json.path("only_in").asText()) : null,
        json.has("shard")
            ? List.of(json.path("shard").asText())
            : json.path("shards").valueStream().map(JsonNode::asText).toList(),
        json.path("at").textValue());
  }

  /** The key in a finding's record, or in its identity. */
  public static Map<String, @Nullable String> readKey(String text) {
    return key(parse(text));
  }

  public static WatchStatus readStatus(String text) {
    JsonNode json = parse(text);
    List<TableStatus> tables =
        json.path("tables")
            .valueStream()
            .map(
                table ->
                    new TableStatus(
                        table.path("table").asText(),
                        EnumSpelling.parse(Verdict.class, table.path("verdict").asText()),
                        reason(table),
                        table.path("open").asLong(),
                        table.path("unlisted").asLong(),
                        table.path("in_doubt").asLong(),
                        table.hasNonNull("as_of")
                            ? Instant.parse(table.path("as_of").asText())
                            : null,
                        evidence(table),
                        table.path("request").asLong(),
                        table.path("lag_seconds").asLong(),
                        table.path("swept_rows").asLong(),
                        table.path("changes").asLong(),
                        table.path("queried").asLong(),
                        gauges(table)))
            .toList();
    Reason reason = reason(json);
    WatchStatus listed = new WatchStatus(tables, null);
    return new WatchStatus(
        tables,
        Objects.equals(reason, listed.reason()) ? null : reason,
        !json.has("omitted_tables")
            ? WatchStatus.Omitted.NONE
            : new WatchStatus.Omitted(
                json.path("omitted_tables").asInt(),
                json.path("open").asLong() - listed.total(TableStatus::open),
                json.path("in_doubt").asLong() - listed.total(TableStatus::inDoubt)));
  }

  private static @Nullable Evidence evidence(JsonNode json) {
    return json.hasNonNull("evidence")
        ? EnumSpelling.parse(Evidence.class, json.path("evidence").asText())
        : null;
  }

  private static JsonNode parse(String text) {
    try {
      return MAPPER.readTree(text);
    } catch (JsonProcessingException invalid) {
      throw new IllegalArgumentException("not a record", invalid);
    }
  }
}
